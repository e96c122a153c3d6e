"""Turns what the solver found into a report's findings, notes and context.

- findings.py makes one finding of each cause. blame.py names its instructions, and drawing.py its gates.
  model_probes.py names the probes of an instruction-level model, which has no gates.
- trails.py traces the values that meet back to their labels, through what lineage.py has noted of them.
- recorder.py gathers the context: timelines.py, calls.py and marks.py each make a part. legend.py numbers the
  labels that they mention, code.py records their instructions, and moments.py relates cycles to those.
- vacuity.py, overwrites.py, made_up_addresses.py, label_use.py and horizon.py catch a proof that says less
  than it seems to.
- assumptions.py words what annotations assume. unlabelled_masks.py guesses at those that are missing.
"""
