"""The tools that build on verification. Each has a package of its own."""
