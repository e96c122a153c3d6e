"""`coco mask`: from plain C to first-order masked RV32 assembly. `compiler.py` lists the passes."""
