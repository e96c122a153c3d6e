"""Holds the verifier against exhaustive enumeration on small seeded circuits.

`generate` draws a case, `files` writes it out, `attacker` works out what each probe learns, and `judge`
compares that with a report. `knowledge` says which secrets a declassified value keeps apart. Only `judge` and
`program_labels` import coco. For a long run, from tests/:

    python -m bruteforce --cases 3000 --seed 0
"""
