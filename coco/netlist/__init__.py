"""A design as a flat graph of one-bit cells. `yosys/` makes one from RTL, with `liberty/` for cells."""
