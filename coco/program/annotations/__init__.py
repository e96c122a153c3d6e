"""Finds the `coco:` annotations in sources and labels files, and resolves the places that they name.

comments.py splits a source, and notes.py finds the text of each annotation in its comments. markers.py
carries that text through the preprocessor and the assembler. parsing.py then reads it against the linked
program, with places.py, members.py, words.py, random_sources.py and devices.py. conflicts.py refuses
annotations that contradict each other.
"""
