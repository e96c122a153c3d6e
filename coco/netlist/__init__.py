"""A design as a flat graph of one-bit cells, and the way from RTL to that graph.

`model.py` is the graph. The layers above read it, look up signals in it with `targets.py`, and keep it in a
file with `store.py`. `overrides.py` cuts nets from their drivers, and `ideal_gates.py` declares its clock
gates ideal.

The rest makes one. `design.py` and `file_list.py` say which files a design has. `yosys/` lowers them to
one-bit cells, with `vhdl/` for what GHDL has synthesised, `liberty/` for the cells of a library,
`cell_models/` for those that come as Verilog, and `supplies.py` for their power pins. `cells.py` adds each
one-bit cell to a `draft.py`, whose nets then get their names (`names.py`), their clock edges (`clocks.py`)
and their order (`order.py`).

A netlist may have millions of nets, so its graph is walked in plain lists, and without recursion.
"""
