"""Turns the user's files into one listing: a sequence of `Line`s that prints as an ordinary assembly file.

`expansion.expand` takes these steps:

1. `linked` builds the program as `coco verify` does, which tells what the linker takes.
2. `sources` gives the assembly of each such file, and `assembler` has LLVM expand its macros.
3. `symbols` keeps the files' names apart, and lets the test driver yield to the user's own program.
4. `reading` makes lines of the statements, with the user's `comments`. `annotations` respells those
   annotations that relied on debug information, which a listing does not have.
5. `distances` refuses code that cannot move, and `tidying` drops what only the expansion needed.

`rv32` and `thumb` know the text of each architecture. `origins` serves the output of `coco mask`.
"""
