"""Proves masked hardware by composition of PINI gadgets. docs/guides/composition.md has the argument.

check.py runs the steps. marks.py finds the gadgets, gadgets.py cuts them out of the netlist, and controls.py
knows their enables and resets. leaves.py proves each gadget PINI, and conditions.py checks how the run joins
them. For that, flow.py follows the shares from step to step with the rules in gates.py, products.py follows
each pass through a gadget, and dependencies.py keeps track of which result goes into which.
"""
