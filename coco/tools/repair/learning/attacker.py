"""The attacker whom a plan must withstand, as the kernel estimates what that one learns."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from math import comb

from coco._kernel import Form, Observer
from coco.tools.repair.learning.values import Seen

MOST_PLACES, MOST_CHOICES = 400, 2000
"""The further probes get this many places at most, and this many ways to choose among those."""


class Attacker:
    """An attacker has one probe that is asked about. Any further ones may watch the `places`."""

    def __init__(self, order: int, places: Sequence[frozenset[Form]] = ()) -> None:
        self._order, self._places = order, places
        observer = Observer([list(place) for place in places], order - 1)
        self.harmless_groups = cache(lambda *groups: observer.harmless_groups(groups))
        """Says how many groups of words, from the first on, that probe can see without learning a secret."""

    @classmethod
    def watching(cls, order: int, instructions: Iterable[Seen]) -> Attacker:
        """Returns one whose further probes see single instructions, of which the first count most."""
        if order == 1:
            return cls(order)
        found = dict.fromkeys(map(frozenset, instructions))
        widest = [place for place in found if not any(place < other for other in found)]
        count = MOST_PLACES
        while comb(count, order - 1) > MOST_CHOICES:
            count -= 1
        return cls(order, widest[:count])

    def may_meet(self, first: Seen, second: Seen) -> bool:
        return not first or not second or self.harmless_groups(first, second) == 2

    @property
    def pairs_probes(self) -> bool:
        """Whether it is worth telling this attacker of each group of words that has met."""
        return self._order == 2

    def also_watching(self, words: Seen) -> Attacker:
        """Returns this attacker with one more place for the further probes, unless it leaks in any case."""
        new = frozenset(words)
        if any(new <= place for place in self._places) or not self.harmless_groups(words):
            return self
        return Attacker(self._order, [*(place for place in self._places if not place <= new), new])
