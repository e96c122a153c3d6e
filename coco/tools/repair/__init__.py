"""Repairs a masked program's leaks on a core, guided by the verifier's findings."""
