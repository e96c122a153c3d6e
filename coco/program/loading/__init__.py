"""Turns the user's sources or ELF file into a linked program. `load.py` is the way in.

- build.py has parts.py compile each file, and linking.py link them with what c_library.py supplies.
- gnu_thumb.py and inline_thumb.py respell Thumb-2 assembly for clang.
- foreign_code.py notices a source for another architecture.
- passes.py compiles C again by way of LLVM IR, which llvm_ir.py reads and ir_edits.py edits. The edits are
  those of as_written.py, barriers.py and random_calls.py.
- listing.py decodes the linked instructions, and gives each its source line.
"""
