"""Saves a long proof now and then, and when it is stopped, so that another run can resume it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from time import monotonic

from coco import _kernel
from coco.verification.checkpoint_file import CheckpointFile, Method, Saved

Prover = _kernel.Engine | _kernel.DomainProver

SECONDS_BETWEEN_SAVES = 60
WORK_PER_SAVING = 20
"""The proof goes on for at least this many times as long as the last save took."""


class Checkpoints:
    """These are the checkpoints of one run. Each replaces the last in one file."""

    def __init__(self, file: CheckpointFile) -> None:
        self._file, self._earlier = file, file.read()
        self.earlier_settled = Counter(self._earlier.settled if self._earlier else {})
        self.resumed_cycles = self._saved_cycles = self._earlier.cycles if self._earlier else 0
        self._latest: tuple[Prover, int, Mapping[str, int]] | None = None
        self._due = monotonic() + SECONDS_BETWEEN_SAVES

    def resume(self, prover: Prover) -> None:
        """Brings a prover to the end of the earlier proof, if that is by the same method."""
        if self._earlier is None or self._earlier.method != _method_of(prover):
            return
        try:
            prover.resume(self._earlier.state)
        except ValueError as error:
            raise self._file.damaged() from error
        self._earlier = None

    def note_proof(self, prover: Prover, cycles: int, settled: Mapping[str, int]) -> None:
        """Notes that so many cycles are proved, and saves that if it is time to.

        An engine may be behind them, on its way to take over from the proof by domains.
        """
        if isinstance(prover, _kernel.Engine):
            prover.mark_proved()
        self._latest = prover, cycles, settled
        started = monotonic()
        if started >= self._due:
            self._save()
            ended = monotonic()
            self._due = ended + max(SECONDS_BETWEEN_SAVES, WORK_PER_SAVING * (ended - started))

    def keep(self, unit: str) -> list[str]:
        """Saves the proof of a run that was stopped. Returns the notes for its report."""
        self._save()
        if not self._saved_cycles:
            return [f"The proof had not come far enough to be saved in {self._file.path}."]
        proved = f"The first {self._saved_cycles:,} {unit} are proved"
        return [f"{proved}, and saved in {self._file.path}. The same command goes on from there."]

    def discard(self) -> None:
        """Removes the file of a run that has come to its end."""
        self._file.path.unlink(missing_ok=True)

    def assumptions(self, unit: str) -> list[str]:
        if not self.resumed_cycles:
            return []
        proved = f"The first {self.resumed_cycles:,} {unit} were proved by an earlier run"
        return [f"{proved}. That is taken on trust from its checkpoint, {self._file.path}."]

    def _save(self) -> None:
        if self._latest is None:
            return
        prover, noted_cycles, settled = self._latest
        saved = prover.save()
        if saved is None:
            return
        played_cycles, state = saved
        cycles = max(noted_cycles, played_cycles)
        if cycles >= self._saved_cycles:
            self._file.write(Saved(_method_of(prover), cycles, settled, state))
            self._saved_cycles = cycles


def _method_of(prover: Prover) -> Method:
    return "engine" if isinstance(prover, _kernel.Engine) else "domains"
