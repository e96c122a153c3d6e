"""Repairs a masked program's leaks on a netlist or on a model, and proves the result.

A package imports only from the rows below it.

| Package | Job |
|---|---|
| `flows` | `fix` and `mask_and_fix`, and the search that they share. Read `flows/search.py` first. |
| `mending` | Changes a draft by the verifier's findings, and trims it |
| `planning`, `judging` | Schedules and pads by the core's rules; has the verifier check a draft |
| `learning`, `moves` | Finds which values may not meet; writes the remedies of each instruction set |
| `comparison` | Runs a draft beside the original |
| `code` | Builds and decodes a listing, and finds its blocks and its free registers |
| `listing` | Turns the user's files into one list of lines |
"""
