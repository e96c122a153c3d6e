"""Instruction sets: what an instruction reads, writes and does, and how it is printed."""
