"""Names the probes of an instruction-level model in a programmer's words, and says what to try about each."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from coco import _kernel
from coco.cpu.instruction_model import SLOT_ROLES
from coco.isa.semantics.effect import REGISTER_COUNT
from coco.netlist.model import UNKNOWN, Kind, Netlist
from coco.report.model import Mechanism
from coco.simulation.cells import FIRST_MEMORY_HOLDER
from coco.simulation.interpretation import Interpretation
from coco.verification.advice import REMASK

_CONSTANTS = (("constant", 0), ("constant", 1))
_PLACES = {"step": "one step", "control": "the control flow"}
_MEMORY_ROLES = ("loaded word", "written word")
_WHOLE_WORD = (
    "A probe sees all 32 bits of an aligned word of memory, even if the instruction moves only one byte. "
    "No two of them may be shares of one secret or have the same mask, so give each a word of its own."
)
_SEPARATE = "Put a `nop` or an unrelated instruction between the two, or split a multiple load or store."
_ADVICE = {
    "register": "Clear the register before it takes another share, or use another register.",
    "flags": "Set the flags from something public between the two, or use forms that leave them alone.",
    "memory": "Clear the word before it takes another share, or use another word.",
    "bus": f"The bus carries both in turn. {_SEPARATE}",
    "latch": "It keeps its word until it takes another: give it something public between the two.",
    "glitch": "One step handles all of these words. Split it, so that a mask goes on before the shares meet.",
    "glitch+transition": (
        f"A probe sees two neighbouring steps, with all that they replace. {_SEPARATE} "
        "Clear a register or a word before it takes another value."
    ),
}


@dataclass(frozen=True, kw_only=True)
class ProbeNetlist(Netlist):
    """This netlist has no gates. Each net is a probe on the kernel's processor."""

    processor: _kernel.Processor

    @cached_property
    def compiled(self) -> _kernel.Netlist:
        return self.processor.netlist()


class ModelProbes:
    """The probes of one run. Each has a net, a kind, and a number among those of its kind."""

    def __init__(self, execution: Interpretation) -> None:
        self._execution = execution
        self._instruction_set = execution.program.instruction_set
        self._storages = execution.model.storages
        self._probes = [*_CONSTANTS, *execution.processor.probes]
        self.holder_name = cache(self._holder_name)

    @cached_property
    def netlist(self) -> Netlist:
        count = len(self._probes)
        kind = np.full(count, Kind.INPUT, np.uint8)
        kind[: len(_CONSTANTS)] = Kind.CONST
        return ProbeNetlist(
            kind=kind,
            fanin=np.zeros((count, 3), np.uint32),
            initial=np.full(count, UNKNOWN, np.uint8),
            names=self._net_names(),
            source=np.full(count, -1, np.int32),
            locations=(),
            signals={},
            inputs=(),
            outputs=(),
            processor=self._execution.processor,
        )

    def _net_names(self) -> list[str]:
        """Returns a name for each net. Where several watch one thing, the later ones get a number."""
        names, counts = [], Counter[str]()
        for kind, number in self._probes:
            name = self._name(kind, number)
            counts[name] += 1
            names.append(name if counts[name] == 1 else f"{name} #{counts[name]}")
        return names

    def _name(self, kind: str, number: int) -> str:
        match kind:
            case "word":
                return _slot_name(number)
            case "storage":
                return self._storages[number].name
            case "register":
                return self._register_name(number)
        return "all words" if kind == "step" else kind

    def _register_name(self, number: int) -> str:
        is_real = number in self._instruction_set.registers.values()
        if number == self._instruction_set.flags_register:
            return "flags"
        return self._instruction_set.register_name(number) if is_real else "unused"

    def _holder_name(self, holder: int) -> str:
        if holder < REGISTER_COUNT:
            return self._register_name(holder)
        if holder < FIRST_MEMORY_HOLDER:
            return _slot_name(holder - REGISTER_COUNT)
        return self._execution.address_name(self._execution.cells.address_of(holder))

    def unit(self, net: int) -> str:
        kind, number = self._probes[net]
        if kind == "storage":
            return self._storages[number].name
        is_flags = kind == "register" and number == self._instruction_set.flags_register
        return "flags" if is_flags else kind

    def place(self, net: int, cycle: int) -> str:
        """Returns what a probe watches, as the subject of a sentence."""
        kind, number = self._probes[net]
        if self.unit(net) == "flags":
            return "the flags register"
        if kind == "register":
            return f"register {self._register_name(number)}"
        if kind in ("word", "memory") and SLOT_ROLES[number][0] in _MEMORY_ROLES:
            return f"the word of memory at {self._accessed_word(cycle, SLOT_ROLES[number][1])}"
        if kind == "word" and SLOT_ROLES[number][0] == "written register":
            return self._written_register(cycle)
        if kind in _PLACES:
            return _PLACES[kind]
        name = self._name(kind, number)
        return name if name[-1].isdigit() else f"the {name}"

    def _written_register(self, cycle: int) -> str:
        """Names a register that leaks though no result does. Only a partial write can cause that."""
        instruction = self._execution.program.instruction_at(self._execution.pc_in(cycle))
        is_flags = self._instruction_set.flags_register in instruction.writes
        return "the flags register" if is_flags else "a register that it writes"

    def _accessed_word(self, cycle: int, position: int) -> str:
        address = self._execution.processor.address_in(self._execution.first_cycle + cycle)
        assert address is not None
        return self._execution.address_name(address - address % 4 + 4 * position)

    def deed(self, holder: int, is_read: bool) -> str:
        """Says what an instruction does with the word of a holder."""
        name = self.holder_name(holder)
        if holder >= FIRST_MEMORY_HOLDER:
            return f"loads {name}" if is_read else f"stores to {name}"
        if holder >= REGISTER_COUNT:
            return f"its {name}"
        return f"reads {name}" if is_read else f"writes {name}"

    def remedy(self, net: int) -> str:
        """Returns a name that is equal for probes whose leaks between two instructions have one remedy."""
        kind, number = self._probes[net]
        return "bus" if kind == "storage" and not self._storages[number].holds else self.unit(net)

    def advice(self, net: int, mechanism: Mechanism) -> str | None:
        """Returns what to try, unless that is the same as on a netlist."""
        kind, number = self._probes[net]
        if mechanism == "value":
            is_of_memory = kind == "word" and SLOT_ROLES[number][0] in _MEMORY_ROLES
            return _WHOLE_WORD if is_of_memory else None
        if kind == "word":
            return REMASK.capitalize()
        if kind == "storage":
            storage = self._storages[number]
            return storage.advice or _ADVICE["latch" if storage.holds else "bus"]
        return _ADVICE.get(mechanism if kind == "step" else self.unit(net))


def _slot_name(slot: int) -> str:
    role, position = SLOT_ROLES[slot]
    return f"{role} {position + 1}" if position or role == "operand" else role
