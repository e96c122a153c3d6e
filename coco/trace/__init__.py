"""The concrete values of a run, and the readers of a circuit's waveform, stimulus or test bench."""
