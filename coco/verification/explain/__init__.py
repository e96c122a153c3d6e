"""Turns what the solver found into a report's findings, notes and context."""
