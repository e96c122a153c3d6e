"""Makes labels and a run of a configuration."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from coco.labels.model import Labels, Output, Sharing, Timed
from coco.labels.prolead.differences import NOTIONS, notes_on, refuse_unmodelled
from coco.labels.prolead.schema import Simulation, parse_settings
from coco.labels.prolead.sequence import Holding, InputSequence, bits_by_name
from coco.labels.prolead.syntax import RANDOM, Share, bit_names, constant, values
from coco.labels.source import LabelSource, Run
from coco.netlist.model import Netlist
from coco.netlist.names import signal_list
from coco.support.errors import CocoError
from coco.trace.schedule import from_zero

_CYCLE_RANGE = re.compile(r"\s*(?:\d{1,9}\s*-\s*)?(\d{1,9})\s*")

_Rails = list[Holding]
"""The inputs that hold one share in the same cycles. The first takes its label, and any other inverts it."""


class Configuration(LabelSource):
    """A configuration of PROLEAD gives a circuit's clock, its labels and its run.

    The run lasts for `cycles`, or else for as long as the file has probes.
    """

    gives_run = True

    def __init__(self, path: Path, text: str, cycles: int | None) -> None:
        super().__init__(path)
        self._settings = parse_settings(text, path)
        analysis = self._settings.side_channel_analysis
        with self._naming_the_file():
            refuse_unmodelled(self._settings)
            self._groups = _group_bits(self._settings.simulation.groups)
            self._share_counts = _share_counts(self._settings.simulation, len(self._groups))
            self._cycles = cycles or self._last_probed_cycle()
        self.clock = self._settings.hardware.clock_signal_name.removeprefix("\\")
        self.question = {
            "order": analysis.order,
            "model": "glitch+transition" if analysis.transitional_leakage else "glitch",
            "notion": NOTIONS[analysis.notion],
        }

    def labels(self, netlist: Netlist, names_may_differ: bool) -> Labels:
        with self._naming_the_file():
            sequence = InputSequence(self._settings.simulation, netlist)
            holdings = self._resolved(sequence.holdings)
            secrets, masks, complements = self._sharings(holdings, netlist)
        masks += [holding for holding in holdings if holding.value == RANDOM]
        notes = notes_on(self._settings)
        if sequence.missing_bits:
            ports = signal_list(sequence.missing_bits)
            notes.append(f"The configuration gives constants to bits that {ports} do not have.")
        return Labels(
            secrets=tuple(secrets),
            volatile=tuple(sorted(sequence.always_random)),
            timed=tuple(Timed("random", mask.net, mask.cycles, netlist.names[mask.net]) for mask in masks),
            outputs=self._outputs(netlist),
            complements=complements,
            notes=tuple(notes),
            assumptions=tuple(self._assumptions(holdings)),
        )

    def run(self, netlist: Netlist) -> Run:
        levels: dict[int, dict[int, int]] = defaultdict(dict)
        for net, value, cycles in self._resolved(InputSequence(self._settings.simulation, netlist).holdings):
            levels[cycles.start][net] = int(value == "1")
        length = max(self._cycles, int(self._settings.simulation.number_of_clock_cycles))
        return Run(*from_zero(netlist, levels, length), range(self._cycles))

    @contextmanager
    def _naming_the_file(self) -> Iterator[None]:
        try:
            yield
        except CocoError as error:
            raise CocoError(str(error), self.path) from error

    def _last_probed_cycle(self) -> int:
        """Returns the number of that cycle. PROLEAD counts from 1."""
        length = int(self._settings.simulation.number_of_clock_cycles)
        ends = []
        for text in self._settings.side_channel_analysis.clock_cycles:
            match = _CYCLE_RANGE.fullmatch(text)
            if not match or not 1 <= int(match[1]) <= length:
                raise CocoError(f"`clock_cycles` has {text[:40]!r}, which is no cycle or range in 1-{length}")
            ends.append(int(match[1]))
        return max(ends, default=length)

    def _is_fixed(self, bit: int) -> bool:
        """Tells whether a bit is the same constant in every group."""
        return self._groups[bit] in ({"0"}, {"1"})

    def _resolved(self, holdings: Sequence[Holding]) -> list[Holding]:
        """Returns the holdings that begin within the run, with its value in place of an unshared constant."""
        resolved = []
        for holding in holdings:
            value = holding.value
            if isinstance(value, Share) and self._share_counts[value.bit] == 1 and self._is_fixed(value.bit):
                is_one = self._groups[value.bit] == {"1"}
                value = "1" if is_one != value.is_inverted else "0"
            if holding.cycles.start < self._cycles:
                resolved.append(holding._replace(value=value))
        return resolved

    def _sharings(
        self, holdings: Sequence[Holding], netlist: Netlist
    ) -> tuple[list[Sharing], list[Holding], dict[int, int]]:
        """Returns the secrets, the shares of the bits that are random in every group, and the complements."""
        rails_by_bit: dict[int, dict[int, _Rails]] = defaultdict(lambda: defaultdict(list))
        for holding in holdings:
            if isinstance(holding.value, Share):
                rails_by_bit[holding.value.bit][holding.value.number].append(holding)

        secrets, masks = [], []
        for bit, rails in sorted(rails_by_bit.items()):
            leaders = [rails[number][0] for number in sorted(rails)]
            if self._groups[bit] == {RANDOM}:
                masks += leaders
                continue
            if missing := set(range(self._share_counts[bit])) - rails.keys():
                share = f"group_in{min(missing)}[{bit}]"
                raise CocoError(
                    f"no input takes {share} in the checked cycles, so its secret would look safe"
                )
            shares = tuple((leader.net,) for leader in leaders)
            cycles = {number: leader.cycles for number, leader in enumerate(leaders)}
            secrets.append(Sharing(f"secret {bit}", shares, cycles=cycles))
        if not secrets:
            raise CocoError("there is no secret: no input takes a bit in which the groups differ")
        all_rails = [rails for shares in rails_by_bit.values() for rails in shares.values()]
        return secrets, masks, _complements(all_rails, holdings, netlist)

    def _outputs(self, netlist: Netlist) -> tuple[Output, ...]:
        """Returns the outputs, or none if the design lacks one. Only the notions of gadgets need them."""
        nets = bits_by_name(netlist, netlist.outputs)
        with self._naming_the_file():
            shares = [bit_names(text) for text in self._settings.simulation.output_shares]
        if len({len(names) for names in shares}) != 1 or not all(
            nets.keys() >= set(names) for names in shares
        ):
            return ()
        return tuple(
            Output(f"output {number}", tuple((nets[name], None) for name in names))
            for number, names in enumerate(zip(*shares, strict=True))
        )

    def _assumptions(self, holdings: Sequence[Holding]) -> Iterator[str]:
        yield "It holds if all flops, and the inputs that have no value yet, start at 0, as in PROLEAD."
        bits = {holding.value.bit for holding in holdings if isinstance(holding.value, Share)}
        if count := sum(self._groups[bit] == {RANDOM} for bit in bits):
            yield f"It holds if the {count} bits that are random in every group are uniform, and no secret."
        if count := sum(map(self._is_fixed, bits)):
            yield f"It takes the {count} shared bits that are the same in every group as secrets too."


def _group_bits(groups: Sequence[str]) -> list[set[str]]:
    """Returns the values that each bit has in the groups."""
    vectors = [constant(group) for group in groups]
    if len({len(vector) for vector in vectors}) > 1:
        raise CocoError("the groups differ in width")
    return [set(bits) for bits in zip(*vectors, strict=True)]


def _share_counts(simulation: Simulation, width: int) -> list[int]:
    """Returns how many shares each bit of the groups has. Its highest share in the sequence tells that."""
    counts = [0] * width
    given = (values(signal.value) for step in simulation.input_sequence for signal in step.signals)
    for share in chain.from_iterable(given):
        if isinstance(share, Share):
            if share.bit >= width:
                raise CocoError(f"the groups have {width} bits, so they have no bit {share.bit}")
            counts[share.bit] = max(counts[share.bit], share.number + 1)
    return counts


def _complements(
    all_rails: Sequence[_Rails], holdings: Sequence[Holding], netlist: Netlist
) -> dict[int, int]:
    """Returns the first rail of each second one. Refuses any other way to give a share twice."""
    pairs = [rails for rails in all_rails if len(rails) > 1]
    pair_counts = Counter((rails[0].net, rails[1].net) for rails in pairs)
    label_counts = Counter(holding.net for holding in holdings if holding.value not in ("0", "1"))
    for first, second, *others in pairs:
        share = first.value
        assert isinstance(share, Share)
        is_complement = second.value == share._replace(is_inverted=not share.is_inverted)
        is_always_paired = (
            label_counts[first.net] == label_counts[second.net] == pair_counts[first.net, second.net]
        )
        if others or first.cycles != second.cycles or not is_complement or not is_always_paired:
            raise CocoError(
                f"group_in{share.number}[{share.bit}] goes to '{netlist.names[first.net]}' and again to "
                f"'{netlist.names[second.net]}'; coco takes a share once, or on two inputs that are always "
                "each other's complement"
            )
    return {second: first for first, second in pair_counts}
