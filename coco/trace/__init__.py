"""Concrete runs: simulating a program on a core, and reading waveforms."""
