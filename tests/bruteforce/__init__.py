"""Holds the verifier against exhaustive enumeration on small seeded circuits and programs.

For a circuit, `generate` draws a case, `files` writes it out, `attacker` works out what each probe learns,
`knowledge` says which secrets it may tell apart, and `judge` compares that with a report. For a program,
`programs`, `interpreter` and `program_judge` do so. Only the judges and `program_labels` import coco.
For a long run, from tests/:

    python -m bruteforce --cases 3000 --seed 0
    python -m bruteforce --cases 1000 --programs
"""
