"""Repairs from start to end. `fixing` is the entry, and hands the search to `on_netlist` or `on_model`."""
