"""Drives Yosys, and reads the netlists that it writes.

There are two ways in. `reading.py` reads a user's circuit. `lower.py` lowers a core and caches the result,
under a key from `inputs.py`.

Both run Yosys through `front_end.py`, which hands the steps from `steps.py` to the process in `child.py`.
`diagnosis.py` turns that process's log into errors. `defines.py`, `waits.py` and `sources.py` catch what
Yosys would get wrong in silence. `mixed.py` is the front end for a design with VHDL.

Yosys writes JSON. `document.py` parses it, and `gates.py` makes the netlist of it, with the names that
`aliases.py` restores. `silver_list.py` makes such a document of a netlist of SILVER. `instances.py` lists the
hierarchy, from the JSON of a design that is not flattened.
"""
