"""Learns from one run which values may not meet. It only estimates, and nothing here proves anything.

`sampling` chooses some executions of each piece of code. `following` plays the run's `operations` on a
`state` of labelled `values`, and records the words of those executions as `steps`. The `attacker` says which
of these words may be seen together.
"""
