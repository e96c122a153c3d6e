"""`coco mask`: from plain C to first-order masked RV32 assembly. `passes.py` lists the passes."""

METHODS = ("polynomial", "recomputed")
"""Of looking a secret up in a table."""
OPTIMISATIONS = ("modulo", "zero", "sparse")
"""Of the polynomials."""
