"""Lets the engine free the history of a run, and gets it back when only the real labels can tell."""

from __future__ import annotations

from collections.abc import Callable

from coco import _kernel
from coco.solver.ladder import Ladder
from coco.verification.replaying import catch_up


class History:
    """Once the history is freed, only a proof counts. Anything else needs a `recall` first."""

    def __init__(self, engine: _kernel.Engine, ladder: Ladder, tick: Callable[[], None]) -> None:
        self._engine, self._ladder, self._tick = engine, ladder, tick
        self._batch = range(0)  # the cycles that were propagated last

    def free_if_due(self) -> None:
        """Frees the history if there is much of it. A run with a doubtful view keeps it."""
        proved_until = self._engine.cycle
        try:
            self._engine.forget_if_due()
        except _kernel.KernelError:  # The gates may refuse the looser values of the new graph.
            self._replay_until(proved_until)

    def pass_over(self, cycles: int, note_progress: Callable[[], None] = lambda: None) -> None:
        """Follows the labels through the first cycles with no probe."""

        def after_each_part() -> None:
            self.free_if_due()
            note_progress()

        catch_up(self._engine, cycles - 1, self._tick, after_each_part)

    def start_again(self) -> None:
        """Goes back to before the first cycle, and keeps the history from there on."""
        self._replay_until(-1)
        assert self._engine.cycle < 0, "An engine can be recalled only once."

    def propagate(self, batch: range) -> None:
        """Plays a batch of cycles, with the history if it turns out to need that."""
        self._batch = batch
        try:
            self._engine.play_batch(batch[-1])
        except _kernel.KernelError:
            if not self._engine.has_forgotten:
                raise
            self.recall()
        if self._engine.misses_history():
            self.recall()

    def recall(self) -> None:
        """Gets the freed history back, and propagates the last batch anew."""
        self._replay_until(self._batch.start - 1)
        self._engine.play_batch(self._batch[-1])

    def _replay_until(self, last: int) -> None:
        """Plays the proved cycles up to the `last` again, and keeps their history this time."""
        self._engine.recall()
        self._ladder.drop_doubts()
        catch_up(self._engine, last, self._tick)
