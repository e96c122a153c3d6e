"""Problems that differ only in the names of their variables have one shape, and each shape is solved once."""

from __future__ import annotations

from hashlib import blake2b

from coco import _kernel


def shape_of(problem: _kernel.Problem) -> bytes:
    return blake2b(problem.key(), digest_size=32).digest()
