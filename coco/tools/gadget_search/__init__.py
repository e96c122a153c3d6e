"""Finds first-order gadgets for small Boolean functions: `coco gadget`.

`finding.py` takes the user's equations through these steps:

1. `function.py` reads them into algebraic normal form.
2. `layers.py` searches for code without fresh masks, and `sums.py` plans its first XORs. Where that finds
   nothing, `composition.py` builds the code from masked ANDs.
3. `inversions.py` fits the code to the instruction set, and adds the constant terms.
4. `code.py`, which defines such code, checks it on the tables of `truth_tables.py`. `text.py` writes it.

The command line reads this module at every start, so it imports nothing.
"""

INSTRUCTION_SETS: dict[str, dict[str, str]] = {
    "rv32i": {name: name for name in ("xor", "and", "or", "not")},
    "rv32i_zbb": {name: name for name in ("xor", "and", "or", "andn", "orn", "xnor", "not")},
    "thumb2": {"xor": "eor", "and": "and", "or": "orr", "andn": "bic", "orn": "orn", "not": "mvn"},
}
"""Each instruction set maps the operations that it has to their mnemonics."""
