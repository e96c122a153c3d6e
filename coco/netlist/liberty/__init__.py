"""Reads Liberty libraries, and turns their cells into gates, flops and latches.

`syntax.py` parses a file into groups, and `function.py` parses the expressions in them. `logic.py` works out
what a cell does, with `state_table.py` for clock gates, once `limits.py` has found nothing in it that coco
does not model. `banks.py` first splits a multi-bit cell into its bits. `cells.py` is the way in: it writes
that logic as modules for Yosys.

`formats.py` also takes the libraries of two other tools. `prolead_cells.py` and `silver_cells.py` restate
those as groups, with `plain_cells.py`.
"""
