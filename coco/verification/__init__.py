"""One verification, from the files that a user gives to the report. Start at `flows.program.verify`.

- `flows/` builds, simulates and labels the input. The result is a `Subject` (subject.py): a netlist, a trace
  and labels.
- `methods/` proves a subject. It has the kernel propagate the labels (engine.py), and asks `coco.solver`
  about what the probes see.
- `explain/` turns what is not proved into findings, and adds the notes and the context of a report.

settings.py says what to prove, and budget.py ends a run that costs too much. scouting.py plays a run
once without probes, where a `start` or a `declassify` needs that. replaying.py moves the engine through
cycles that need no probe. advice.py says what to try about a finding.
"""
