"""Deciding whether what probes see depends on a secret. docs/solver.md explains each step."""
