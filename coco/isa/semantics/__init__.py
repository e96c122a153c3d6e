"""What each instruction computes, as a few operations on words that the kernel carries out.

`effect.py` defines those operations, and how they make up the steps of an instruction. `lifting.py` is the
way in. Semantics are written in the expressions of `words.py` and `arithmetic.py`, which `builder.py` turns
into operations. `rv32.py` has those of RISC-V.

For Thumb-2, `thumb_syntax.py` sorts the operands that capstone names, and `thumb_support.py` says whether
the instruction can be interpreted. `thumb_pcode.py` works out what it computes from the SLEIGH specification
in pypcode, whose faults `thumb_corrections.py` mends. `thumb.py` arranges the outcome in steps.
"""
