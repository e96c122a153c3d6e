"""The two entry points: `verify` in program.py, and `verify_circuit` in circuit.py.

session.py holds what they share. on_core.py makes a subject of a program's run on a netlist, and
on_model.py of one on an instruction-level model; running_program.py is their common part. start.py drops the
labels that the run does not read behind its `start`. diagnosis.py looks for the cause of a leak by value.
"""
