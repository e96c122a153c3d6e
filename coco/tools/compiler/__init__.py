"""`coco mask` compiles plain C to RV32 or Thumb-2 assembly that is masked at first order.

`passes.py` is the way in. It sends the program through these steps:

| Step | File | With the help of |
|---|---|---|
| C becomes one LLVM function | `frontend` | |
| That becomes our SSA form | `reader` | `operations`, `wide`, `memory`, `variables`, `llvm_text` |
| Secret values and bytes are found | `secrecy` | `pointers`, `ranges` |
| Work on secrets becomes XOR, AND, shift and lookup | `basis` | `arithmetic`, `tables` |
| The ANDs that need a refresh are found | `remasking` | |
| Each secret value becomes two shares | `sharing` | `gadgets` |
| Each table gets a routine | `routines` | `evaluation`, `polynomial`, `field`, `routine_memory` |
| Values become instructions | `selection` | `machine_code`, the backend |
| Registers are allocated | `allocation` | `liveness`, `spilling`, the backend |
| The assembly is written | `output` | |

`ir` defines the SSA form, `builder` makes its values, and `bits` has the arithmetic that all steps share.

`backend` lists all that differs between instruction sets. `rv32` is one backend. `thumb2` is the other, with
`thumb2_lowering` for the operations that it lacks, `thumb2_forms` for its choice of instructions, and
`thumb2_constants` for its immediates.
"""

ISAS = ("rv32", "thumb2")
"""The instruction sets that the compiler writes."""

METHODS = ("polynomial", "recomputed")
"""The ways to look a secret up in a table."""

OPTIMISATIONS = ("modulo", "zero", "sparse")
"""The optimisations of the polynomial method."""
