"""Simulates power traces, and runs fixed-versus-random t-tests on them: `coco tvla`.

`assess.py` has the entry points, and `model.py` their options and results. `simulation.py` plays batches of
runs in the kernel, with the values that `inputs.py` draws and the gate delays that `delays.py` reads. It adds
each batch to the sums from which `moments.py` computes t. `outputs.py` writes a result as text, as a plot and
as arrays.
"""
