"""Turns VHDL into Verilog that the rest of the front end reads, with GHDL's synthesis.

`translation.py` is the way in. `sources.py` holds the VHDL's text, and finds its entities there. `ghdl.py`
runs GHDL, with the values that `generics.py` spells.

GHDL's own Verilog is wrong in several ways, so `dump.py` parses its netlist instead. `verilog.py` writes
that, under the names that `naming.py` restores. Its statements come from `logic.py`, which builds on
`gates.py` and `selection.py`. `wrappers.py` lets Verilog instantiate an entity that has generics.
"""
