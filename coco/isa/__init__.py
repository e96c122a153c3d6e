"""Instruction sets: what an instruction reads, writes and does, and how it is printed.

`instruction.py` has the record of a decoded instruction, and the interface of an instruction set. The other
modules implement that interface for RV32IMC with the masking extension; `rv32.py` is their way in.
"""
