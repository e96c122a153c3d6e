"""The concrete values of a run, and the readers of a circuit's waveform, stimulus or test bench.

`model.py` is the trace, and `spool.py` keeps a long one in a file. There are four ways to get one for a
circuit:

- `implied.py` makes the run of a circuit in which no input needs a value.
- `stimulus.py` reads a stimulus file, and `schedule.py` makes the trace of its values.
- `waveform.py` cuts a simulator's waveform into steps. `waveform_vcd.py` decodes the file, after
  `waveform_fst.py` if it is FST. `waveform_scope.py` finds the design in it, under the names that
  `waveform_names.py` restores. `pulses.py` refuses what happens between the steps and would matter.
- `testbench.py` runs a C++ bench with `recorder.cpp` linked in, which gives such a waveform.
  `object_cache.py` keeps what was compiled for it.

`comparison.py` then checks that the netlist follows the trace, and `faults.py` words the kernel's refusals.
"""
