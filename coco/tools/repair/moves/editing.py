"""Builds the edited versions of one listing."""

from __future__ import annotations

from collections.abc import Sequence

from coco.cpu import InstructionModel
from coco.program.model import Program
from coco.tools.repair.code.boundary import boundary_of
from coco.tools.repair.code.building import Unbuildable, Workshop
from coco.tools.repair.code.devices import keys_at_devices
from coco.tools.repair.code.entries import Entry, entries_of
from coco.tools.repair.code.layout import Layout
from coco.tools.repair.listing.line import Line
from coco.tools.repair.moves.remedies import Remedies


class Editor:
    """An editor has the `plain` layout of the user's code, and the remedies that suit it."""

    def __init__(self, original: Program, lines: Sequence[Line], workshop: Workshop) -> None:
        self.workshop = workshop
        self.boundary = boundary_of(original, lines)
        self.plain = Layout(entries_of(lines), workshop, self.boundary)
        storages = workshop.core.storages if isinstance(workshop.core, InstructionModel) else ()
        device_keys = keys_at_devices(self.plain, workshop)
        self.remedies = Remedies(self.plain.program, list(self.plain.instructions()), storages, device_keys)

    def laid_out(self, entries: Sequence[Entry]) -> Layout:
        """Returns the layout of the entries, with longer forms for those that have lost their labels."""
        while True:
            try:
                return Layout(entries, self.workshop, self.boundary)
            except Unbuildable as error:
                widened = self.remedies.moves.within_reach(entries, error.failed) if error.failed else None
                if widened is None:
                    raise
                entries = widened
