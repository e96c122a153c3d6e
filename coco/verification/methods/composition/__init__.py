"""Proves masked hardware by composition of PINI gadgets. docs/composition.md has the argument."""
