"""Which nets hold shares, masks and public values, for a program and for a circuit.

`model.py` is what the verifier takes. `program.py` makes it from a program's annotations, and `label_file.py`
from a circuit's label file, with `patterns.py` for its names and `places.py` for the nets that it may label.
`template.py` writes such a file for the user to fill in. `cutting.py` moves labels off wires, for the kernel.
`gadget_modules.py` reads the lines that name gadgets.

A label file is one kind of `source.py`. The others, `prolead/` and `silver.py`, give a circuit's run too.
"""
