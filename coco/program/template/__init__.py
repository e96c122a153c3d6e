"""Drafts a program's labels file, for `coco labels`.

data.py guesses a label for each variable, and randomness.py finds the functions that look like sources of
randomness. Each guess is a `Proposal` (proposal.py). drafting.py keeps those that the program would accept.
"""
