"""Runs a program on a core, which gives the trace. `runner.execute` is the way in.

- The set-up: memory_map.py plans data memory, or macro_map.py if that is an SRAM macro. values.py draws
  shares, start.py fills the first state, and code.py is the instruction memory. preparation.py runs the
  set-up code of prelude.py, and warms the core.
- The run: bench.py drives a `Machine` (machine.py), and gives a `Run` (run.py). simulators.py chooses between
  the kernel's machine and that of verilator.py. failures.py, endless.py, traps.py and undefined.py say why a
  run went wrong. recording.py gathers the trace, and agreement.py holds Verilator's against the gates.
- The annotations that act during a run: stops.py, holding.py for `start`, visits.py for `declassify`, and
  lanes.py with draws.py for `random from FUNCTION`. devices.py has `device` and `random from ADDRESS`.
- Behind a cache, cached_stops.py serves a `stop`, and cache_limits.py refuses what cannot be served.
  fetches.py tells what the cache did.
- The result is an `Execution` (execution.py). accesses.py and liveness.py read its loads and stores from it,
  with replay.py, and macro_log.py the accesses to a macro.
- On an instruction-level model, interpreter.py takes the place of the bench, and its result is an
  `Interpretation`. program_run.py has what the two results share. cells.py numbers a model's bits,
  source_effects.py serves `random from FUNCTION`, and interpreter_failures.py says why a run went wrong.
"""
