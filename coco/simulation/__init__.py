"""Runs a program on a core, which gives the trace. `runner.py` is the way in."""
