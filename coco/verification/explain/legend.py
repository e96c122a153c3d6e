"""Numbers the shares for the kernel's journal, and puts its tags in the report's terms."""

from __future__ import annotations

from collections.abc import Sequence

from coco.report.context import Content, Label

# As in kernel/src/propagate/journal.rs.
COMPUTED, _RANDOM, _PUBLIC = 2, 4, 8
OTHER_SHARES = 16
_FIRST_SHARE, _BITS = 5, 64
ANY_SHARE = (1 << _BITS) - OTHER_SHARES


class Legend:
    """A legend gives each share of each label a *tag*: one bit of a word that the kernel propagates.

    Once the bits run out, shares get the tag `OTHER_SHARES`. `members` has, for each secret bit or word of
    the run, the index of its label.
    """

    def __init__(self, labels: Sequence[Label], members: Sequence[int]) -> None:
        self.labels = tuple(labels)
        self._tags: dict[tuple[int, int], int] = {}  # by the label's index and the share's number
        next_bit = _FIRST_SHARE
        for index, label in enumerate(labels):
            if label.kind == "secret" and next_bit + len(label.places) <= _BITS:
                for share in range(len(label.places)):
                    self._tags[index, share] = 1 << next_bit
                    next_bit += 1
        self.share_tags = [
            [self.tag(index, share) for share in range(len(labels[index].places))] for index in members
        ]
        self._indices = {0: 0, 1: 1}  # the two concrete values come first

    def tag(self, label: int, share: int) -> int:
        """Returns the tag of one of a label's places."""
        kind = self.labels[label].kind
        if kind == "secret":
            return self._tags.get((label, share), OTHER_SHARES)
        return _RANDOM if kind == "random" else _PUBLIC

    def shares_in(self, tags: int) -> list[tuple[int, int]]:
        """Returns the label and the number of each share that has a tag of its own among these."""
        return [share for share, tag in self._tags.items() if tags & tag]

    def index(self, tags: int) -> int:
        """Returns where `contents` will list these tags."""
        return self._indices.setdefault(tags, len(self._indices))

    def contents(self) -> tuple[Content, ...]:
        """Describes each word of tags that `index` was asked about."""
        return tuple(
            Content(
                shares=tuple(self.shares_in(tags)),
                other_shares=bool(tags & OTHER_SHARES),
                random=bool(tags & _RANDOM),
                public=bool(tags & _PUBLIC),
                computed=bool(tags & COMPUTED),
            )
            for tags in self._indices
        )
