"""Generates masked hardware from HPC2 gadgets: `coco hpc2`.

`generator.py` takes a circuit through these steps:

1. A netlist, or a file that `gate_list.py` reads, becomes the XOR-AND graph of `graph.py`.
2. `schedule.py` chooses the cycle of each gate.
3. `verilog.py` writes the masked pipeline, and `runs.py` the labels and inputs with which to verify it.
"""
