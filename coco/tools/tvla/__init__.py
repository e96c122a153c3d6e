"""Simulated power traces, and fixed-versus-random t-tests on them."""
