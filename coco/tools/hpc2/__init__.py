"""Generates masked hardware from HPC2 gadgets: `coco hpc2`."""
