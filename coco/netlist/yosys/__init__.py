"""Drives Yosys, and reads the netlists that it writes."""
