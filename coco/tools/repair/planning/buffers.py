"""The words that a netlist keeps of earlier loads and stores, however long ago those were."""

from __future__ import annotations

from typing import NamedTuple

from coco.tools.repair.learning.attacker import Attacker
from coco.tools.repair.learning.values import Seen, joined
from coco.tools.repair.planning.pads import Lead
from coco.tools.repair.planning.rules import Rules
from coco.tools.repair.planning.timing import Clock


class Buffer(NamedTuple):
    """With `is_fenced`, a flush stands between two fences, and so empties the buffer with fewer dummies."""

    rules: Rules
    is_fenced: bool
    accesses: tuple[Seen, ...] = ()  # the latest first
    stored: Seen = ()  # the words of the last store, which stay until the next

    @property
    def words(self) -> Seen:
        return joined([*self.accesses, self.stored])

    def choose_flush(self, words: Seen, lead: Lead, attacker: Attacker) -> None:
        """Gives a lead the dummies that keep the words of its access from those that they may not meet."""
        harmless = attacker.harmless_groups(words, *self.accesses)
        if harmless <= len(self.accesses) and any(self.accesses):
            between = max(harmless - 1, 0)
            lead.dummies = max(lead.dummies, self.rules.buffer - between)
        if not attacker.may_meet(joined([words, *self._left_by(lead)]), self.stored):
            lead.dummies = max(lead.dummies, 1)
            lead.has_store = True

    def flushed(self, lead: Lead, clock: Clock) -> Buffer:
        """Returns the buffer behind the dummies of a lead, whose time the clock takes."""
        if self.is_fenced:
            clock.fence()
            clock.dummy_accesses(min(len(self.accesses), self.rules.entries))
            clock.fence()
        else:
            clock.dummy_accesses(lead.dummies)
        return self._replace(accesses=self._left_by(lead), stored=() if lead.has_store else self.stored)

    def with_access(self, words: Seen, stored: Seen | None) -> Buffer:
        accesses = (words, *self.accesses)[: self.rules.buffer]
        return self._replace(accesses=accesses, stored=self.stored if stored is None else stored)

    def _left_by(self, lead: Lead) -> tuple[Seen, ...]:
        if self.is_fenced and lead.dummies:
            return ()
        return (*[()] * lead.dummies, *self.accesses)[: self.rules.buffer]
