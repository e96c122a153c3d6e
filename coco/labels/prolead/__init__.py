"""Reads a configuration of PROLEAD as the labels and the run of a circuit.

`schema.py` has the file's keys, and `syntax.py` the names and values in its strings. `sequence.py` works out
what each input holds in each cycle. `configuration.py` makes labels and a trace of that, and `differences.py`
says what coco refuses or does otherwise.
"""
