"""Which nets hold shares, masks and public values, for a program and for a circuit.

`model.py` is what the verifier takes. `program.py` makes it from a program's annotations, and `label_file.py`
from a circuit's label file. `template.py` writes such a file for the user to fill in.
"""
