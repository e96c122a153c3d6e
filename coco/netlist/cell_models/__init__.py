"""Makes vendors' Verilog models of cells, and the primitives of Xilinx, readable for Yosys.

`copies.py` is the way in: it gives a design rewritten copies of the files that need them. `files.py` reads
and writes those, `text.py` finds the cells in one, and `rewriting.py` replaces what only a simulator takes.

`table.py` parses a user-defined primitive, and `primitive.py` writes the module that behaves like it, with
`storage.py` for a flop or a latch and `expression.py` for a function. `xilinx.py` holds the modules that no
file has to define.
"""
