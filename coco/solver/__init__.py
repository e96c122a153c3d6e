"""Decides whether what probes see depends on a secret. docs/reference/solver.md explains each step.

ladder.py tries the steps in turn: words.py (arithmetic modulo q), correlation.py (SAT), exact.py (truth
tables) and sampling.py. The last two pick their witness with parity.py. faint.py samples for longer what they
leave. The result is a `Judgement` (judgement.py). Above order 1, probes.py finds the sets of probes that
the ladder judges: at order 2 by the kernel's trails, and else by SAT (choices.py). workers.py spreads the
work over threads.

Where a run declassifies values, determinism.py checks that they are free of masks, and given.py judges a view
given them. Both put their questions to SAT through gates.py.
"""
