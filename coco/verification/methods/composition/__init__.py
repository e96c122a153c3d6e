"""Proves masked hardware by composition of PINI gadgets. docs/guides/composition.md has the argument.

check.py runs three steps. gadgets.py cuts the gadgets out of the netlist, leaves.py proves each one PINI, and
conditions.py checks how the run joins them. For that, flow.py follows the shares from step to step, with the
rules in gates.py, and dependencies.py keeps track of which result goes into which.
"""
