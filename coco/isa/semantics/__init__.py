"""What each instruction computes, as a few operations on words that the kernel carries out.

`effect.py` defines those operations, and how they make up the steps of an instruction.
"""
