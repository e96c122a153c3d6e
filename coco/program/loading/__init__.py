"""Turns the user's sources or ELF file into a linked program. `load.py` is the way in."""
