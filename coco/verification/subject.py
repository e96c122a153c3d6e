"""Defines what is verified, and how a report speaks of its nets."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from coco.labels.model import Flops, Labels
from coco.netlist.design import RTL_SUFFIXES, Design
from coco.netlist.model import Kind, Netlist
from coco.netlist.names import signal_list
from coco.program.source_files import shown_lines
from coco.report.context import Code, HolderKind, Label, Stage
from coco.report.model import Culprit, Mechanism
from coco.report.provenance import Window
from coco.simulation.program_run import ProgramRun
from coco.support.ranges import bit_ranges, consecutive_runs
from coco.trace.model import Trace
from coco.verification.advice import BY_MECHANISM

_BIT = re.compile(r"(\[\d+\])?(\$\d+)?$")
_NUMBERED = r"secret \d+(@\d+)?"


class Holding(NamedTuple):
    """Flops or inputs that the timeline follows as one."""

    name: Callable[[], str]  # most are never needed, and naming an address takes a search
    kind: HolderKind
    nets: list[int]


class Sight(NamedTuple):
    """A labelled value that a probe sees, and where it is."""

    node: int
    negated: bool
    net: int
    cycle: int
    low: bool
    since: int  # the cycle in which a flop took it
    captured: bool  # the flop lost it within the step, to a reset or as an open latch


class Whereabouts(NamedTuple):
    """A value lies in a register or in memory at the end of a cycle, or else passes with an instruction."""

    name: str
    cycle: int
    pc: int | None = None  # of the instruction that has put it there, in about that cycle
    register: int | None = None
    address: int | None = None


class Subject:
    """A subject is a netlist with its labels and a trace, of which `cycles` from `first_cycle` are checked.

    Its methods describe a plain circuit. `RunningProgram` overrides them, since it knows more.
    """

    execution: ProgramRun | None = None
    """The run of a program. A circuit has none."""
    control: Sequence[int] = ()
    """The outputs that the environment reacts to."""
    timed_control: Sequence[Flops] = ()
    """The flops that it reacts to, each in one cycle."""
    stages: Sequence[str] = ()
    rtl_folders: Sequence[Path] = ()
    """Where to look for an RTL file, of which the netlist has only the name."""
    design: Design | None = None
    """The files of a circuit."""
    defines: Sequence[str] = ()
    """The macros with which a circuit was read, those of its file lists included."""
    stated_question: Mapping[str, int | str] = {}
    """The settings that the file of a circuit's labels asks for."""
    has_gates = True
    """An instruction-level model has none, and its nets are only probes."""
    has_library_cells = False
    """Whether the design has cells of a library, whose supplies are taken to be on."""
    splits_its_secrets = False
    """Whether unchecked code comes first, which may turn a plain secret into shares."""

    def __init__(self, netlist: Netlist, trace: Trace, labels: Labels, first_cycle: int, cycles: int) -> None:
        self.netlist, self.trace, self.labels = netlist, trace, labels
        self.first_cycle, self.cycles = first_cycle, cycles
        self.design_netlist = netlist  # before a trace or a stimulus gave its flops their first values

    @cached_property
    def input_nets(self) -> frozenset[int]:
        return frozenset(self.netlist.nets_of(Kind.INPUT).tolist())

    def window(self, checked: int) -> Window:
        """Returns where the first `checked` cycles lie in the whole run."""
        total = self.trace.cycles(self.netlist.steps_per_cycle)
        return Window(self.first_cycle, self.first_cycle + checked - 1, total)

    def site(self, net: int, cycle: int, seen: Callable[[], Sequence[Sight]] | None = None) -> Hashable:
        """Returns where a leak starts. Leaks at one site have one cause, whatever their bit and cycle.

        `seen` gives the values that leak there, if that is still known.
        """
        return self.netlist.location(net), re.sub(r"\[\d+\]|\$\d+$", "", self.netlist.names[net])

    def function_in(self, cycle: int) -> str | None:
        """Returns the function of a program that is at work in a cycle."""
        return None

    def unit(self, net: int) -> str | None:
        """Returns the name of the core's unit that a net belongs to."""
        return None

    def place(self, net: int, cycle: int) -> str | None:
        """Returns what a probe watches in a programmer's words, where that is no gate."""
        return None

    def net_name(self, net: int) -> str:
        return self.netlist.names[net]

    def holder(self, net: int) -> str | None:
        """Returns the register or the byte of memory that a flop belongs to."""
        return None

    def culprits(
        self, probes: Sequence[tuple[int, int]], seen: Sequence[Sight], mechanism: Mechanism
    ) -> tuple[Culprit, ...]:
        """Returns the instructions to blame for what these probes, each a net and a cycle, have seen."""
        return ()

    def whereabouts(self, sight: Sight) -> Whereabouts | None:
        """Returns where a value is in a program's terms, so that it can be traced to its label."""
        return None

    def advice(self, net: int, mechanism: Mechanism) -> str:
        return BY_MECHANISM[mechanism]

    def assumptions(self) -> list[str]:
        return [
            "The verdict holds for this netlist; synthesis may add leaks.",
            "It holds for the values that the unlabelled inputs and state have in this trace.",
            *self._hardware_assumptions(),
            *self.design_netlist.assumptions,
            *self.labels.assumptions,
        ]

    def _hardware_assumptions(self) -> list[str]:
        assumptions = []
        if self.netlist.gated or Kind.LATCH in self.netlist.kind:
            assumptions.append("It holds if each gated clock and each latch's enable switches cleanly.")
        if self.netlist.has_ideal_clock_gates:
            assumptions.append(
                "It holds if the clock gates are ideal, as declared: each passes an edge only by its "
                "enable just before that edge, and never pulses."
            )
        if foreign := [self.netlist.names[net] for net in self.netlist.foreign_nets]:
            assumptions.append(
                f"Flops of other clocks, which no label reaches, count as inputs: {signal_list(foreign)}. "
                "They have the values that a waveform records, and else any."
            )
        if self.has_library_cells:
            assumptions.append("It holds if all supplies of the library's cells are on.")
        if len(self.netlist.terms):
            assumptions.append("Only a model with glitches probes the terms inside a cell's function.")
        return assumptions

    def notes(self) -> list[str]:
        return list(self.labels.notes)

    def check_label_use(self) -> list[str]:
        """Refuses a proof whose labels had no effect, and gives notes on labels that look misplaced."""
        return []

    def listed_labels(self) -> tuple[list[Label], list[int]]:
        """Returns the labels in a person's terms, and for each secret the index of its label.

        Secrets whose shares lie in the same signals have one label.
        """
        keys = []
        families: dict[tuple[int, tuple[str, ...]], list[str]] = defaultdict(list)
        for secret in self.labels.secrets:
            signals = tuple(self._signal(nets[0]) for nets in secret.shares)
            keys.append((secret.modulus, signals))
            families[secret.modulus, signals].append(secret.family)
        labels = [
            Label("secret", _joint_name(names), signals, modulus)
            for (modulus, signals), names in families.items()
        ]
        masks = self._by_signal(net for net, _ in self.labels.places("random", "volatile"))
        labels += [Label("random", name, (name,)) for name in masks]
        publics = self._by_signal(net for net, _ in self.labels.places("public"))
        labels += [Label("public", name, (name,)) for name in publics]
        indices = {key: index for index, key in enumerate(families)}
        return labels, [indices[key] for key in keys]

    def signals_of(self, secrets: Collection[str]) -> dict[str, tuple[str, ...]]:
        """Returns the nets of each share of those secrets that have only a number for a name."""
        signals = {}
        for secret in self.labels.secrets:
            if secret.name in secrets and re.fullmatch(_NUMBERED, secret.name):
                shares = ([self.netlist.names[net] for net in nets] for nets in secret.shares)
                signals[secret.name] = tuple(", ".join(bit_ranges(names)) for names in shares)
        return signals

    def holders(self) -> list[Holding]:
        """Returns the signals whose labels the timeline follows. Registers and memory come first."""
        inputs = sorted(net for net in self.labels.nets() if self.netlist.kind[net] == Kind.INPUT)
        ports = [Holding(partial(str, name), "input", nets) for name, nets in self._by_signal(inputs).items()]
        return ports + self._state(self.netlist.flops.tolist())

    def macro_word(self, index: int) -> Holding:
        """Returns a word of the SRAM macro. The timeline follows those too, and numbers them last."""
        raise LookupError("only a core has an SRAM macro")

    def pipeline(self, cycles: range) -> tuple[tuple[Code, ...], tuple[Stage, ...]]:
        """Returns the instructions that run in these cycles, and which of them each stage holds."""
        return (), ()

    def source_lines(self, file: str) -> list[str]:
        return self.rtl_lines(file)

    def rtl_lines(self, file: str) -> list[str]:
        """Returns a file's lines if it is named like RTL, so a netlist cannot put others into a report."""
        if Path(file).suffix not in RTL_SUFFIXES:
            return []
        for folder in self.rtl_folders:
            if lines := shown_lines(folder / Path(file).name):
                return lines
        return []

    def _state(self, flops: Iterable[int]) -> list[Holding]:
        return [
            Holding(partial(str, name), "state", nets)
            for name, nets in sorted(self._by_signal(flops).items())
        ]

    def _by_signal(self, nets: Iterable[int]) -> dict[str, list[int]]:
        signals = defaultdict(list)
        for net in nets:
            signals[self._signal(net)].append(net)
        return signals

    def _signal(self, net: int) -> str:
        """Returns a net's name without its bit index."""
        name = self.netlist.names[net]
        return _BIT.sub("", name) or name


def _joint_name(names: Sequence[str]) -> str:
    """Returns one name for several secrets. Numbered ones make ranges, such as `secret 0-3, 8`."""
    distinct = list(dict.fromkeys(names))
    if not all(re.fullmatch(_NUMBERED, name) for name in distinct):
        return ", ".join(distinct)
    numbers = {int(re.split("[ @]", name)[1]) for name in distinct}
    runs = consecutive_runs(sorted(numbers))
    return "secret " + ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
