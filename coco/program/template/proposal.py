"""One line of a template."""

from __future__ import annotations

from typing import NamedTuple


class Proposal(NamedTuple):
    """A proposal is an annotation that the user may want. Without one, it is only a remark."""

    annotation: str
    remark: str
