"""Checks on random inputs that a repaired program computes what the original does.

`equivalence` runs the two programs and judges their results. `final_state` finds the registers and words in
which two runs differ, and `relocation` tells which of those merely hold an address that the repair has moved.
"""
