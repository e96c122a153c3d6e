"""The remedies for each kind of place in which shares meet, as changes of a listing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from coco.cpu.instruction_model import SLOT_ROLES, Storage
from coco.isa.instruction import Instruction
from coco.program.model import Program
from coco.tools.repair.code.layout import Site
from coco.tools.repair.moves.base import Code, Filler, Moves, Rewrite
from coco.tools.repair.moves.changes import BUSES, Change
from coco.tools.repair.moves.rv32 import FENCE, Rv32Moves
from coco.tools.repair.moves.thumb import ThumbMoves

_MOVES: dict[str, type[Moves]] = {"rv32": Rv32Moves, "thumb2": ThumbMoves}


class Remedies:
    """Each method yields the changes that may serve a site, the likeliest first.

    No store is repeated for a line with one of the `device_keys`, since a device may act on each.
    """

    def __init__(
        self,
        program: Program,
        instructions: Sequence[Instruction],
        storages: Sequence[Storage],
        device_keys: frozenset[int],
    ) -> None:
        self._device_keys = device_keys
        self._instruction_set, self._storages = program.instruction_set, storages
        self.moves = _MOVES[program.instruction_set.name](program, instructions)

    @property
    def netlist_moves(self) -> Rv32Moves:
        """The moves for the buffers of a netlist, which always runs RV32."""
        assert isinstance(self.moves, Rv32Moves)
        return self.moves

    def clearing(self, site: Site, register: int) -> Iterator[Change]:
        code = None if register in site.reads else self.moves.clear_register(site, register)
        if code:
            yield Change(f"clear {register}", "clears a share", code, cleared=self._cleared(register))

    def detour(self, site: Site, register: int) -> Iterator[Change]:
        rewrite = self.moves.detour(site, register) if register in site.reads else None
        if rewrite:
            reason = "a detour, so that the result does not replace its operand"
            yield Change("detour", reason, rewrite=rewrite, cleared=self._cleared(register))

    def for_flags(self, site: Site) -> Iterator[Change]:
        if statement := self.moves.without_flags(site):
            yield Change("no flags", "leaves the flags alone", rewrite=Rewrite([], statement))
        if self._instruction_set.flags_register in (*site.instruction.reads, *site.instruction.writes):
            for code in self.moves.clear_flags(site):
                name = "clear flags by " + " ".join(statement.op for statement in code)
                yield Change(name, "clears a share from the flags", code, cleared=self._cleared(None))

    def for_memory(self, site: Site) -> Iterator[Change]:
        access = site.instruction.access
        if access is None or not access.is_store or site.line.key in self._device_keys:
            return
        if filler := self.moves.clear_word(site):
            yield self._filling("clear word", "clears a share before it is overwritten", filler)

    def for_storage(self, site: Site, storage: Storage) -> Iterator[Change]:
        for filler in self.moves.fillers(site):
            if _fills(filler, storage):
                yield self._filling(f"flush by {filler.mnemonic}", f"flushes {the(storage.name)}", filler)

    def splitting(self, site: Site) -> Iterator[Change]:
        if pieces := self.moves.split(site):
            yield Change("split", "one of several words, each moved alone", pieces=pieces)

    def flush(self, loads: int, has_store: bool, is_fenced: bool, place: str) -> Change:
        """Returns dummy accesses. The store goes between the loads, as two stores in a row may meet."""
        load, store = (self.netlist_moves.dummy_access(is_store) for is_store in (False, True))
        code: Code = [load] * loads
        if has_store:
            code.insert(loads // 2, store)
        return Change("flush", f"flushes a share{place}", [FENCE, *code, FENCE] if is_fenced else code)

    def _filling(self, name: str, reason: str, filler: Filler) -> Change:
        storages = {storage.name for storage in self._storages if _fills(filler, storage)}
        return Change(name, reason, filler.code, cleared=self._cleared(filler.cleared) | storages)

    def _cleared(self, register: int | None) -> frozenset[str]:
        if register is None:
            return frozenset({BUSES})
        return frozenset({BUSES, self._instruction_set.register_name(register)})


def the(name: str) -> str:
    """Returns the name of a storage with its article, unless it ends in a number."""
    return name if name[-1].isdigit() else f"the {name}"


def _fills(filler: Filler, storage: Storage) -> bool:
    takes_word = filler.words is None or any(SLOT_ROLES[slot] in filler.words for slot in storage.slots)
    return takes_word and storage.is_written_by(filler.mnemonic)
