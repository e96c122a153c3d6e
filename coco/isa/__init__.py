"""Instruction sets: what an instruction reads, writes and does, and how it is printed.

`instruction.py` has the record of a decoded instruction, and the interface of an instruction set.
`instruction_sets.py` finds one by name. `rv32.py` is the way in to RV32IMC with Zbb, Zbkb and the masking
extension, and `thumb.py` the way in to Thumb-2.
"""
