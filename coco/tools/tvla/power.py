"""Sets up the kernel's simulation of power, and names the units among which it divides that."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from coco import _kernel
from coco.netlist.model import Kind
from coco.tools.tvla.delays import gate_delays
from coco.tools.tvla.inputs import Inputs
from coco.tools.tvla.model import TOTAL, TvlaOptions
from coco.verification.flows.on_model import ProgramOnModel
from coco.verification.subject import Subject

MOST_UNITS = 24

_OTHER = "other"


def power_of(
    inputs: Inputs, options: TvlaOptions
) -> tuple[list[str], _kernel.Power | _kernel.ProcessorPower]:
    """Returns the names of the units, and the simulation that gives the power of each."""
    subject, by_weight = inputs.subject, options.power == "weight"
    if isinstance(subject, ProgramOnModel):
        run = subject.execution
        units = ["registers", "memory", *(storage.name for storage in run.model.storages)]
        return units, _kernel.ProcessorPower(run.processor, inputs.places(), subject.first_cycle, by_weight)
    units, unit_of = _units(subject)
    delays = [] if options.delays is None else gate_delays(subject.netlist, Path(options.delays))
    return units, _kernel.Power(
        subject.netlist.compiled,
        subject.trace.for_kernel(),
        inputs.places(),
        {"first_cycle": subject.first_cycle, "unit_of": unit_of, "delays": delays, "weight": by_weight},
    )


def _units(subject: Subject) -> tuple[list[str], bytes]:
    """Returns the names of the largest units, and each net's index among them. The rest count as one."""
    unit_of_net = list(_unit_names(subject))
    sizes = Counter(sorted(unit_of_net))  # so that units of one size go by name
    largest = {unit for unit, _ in sizes.most_common(MOST_UNITS - 1)} - {TOTAL}
    unit_of_net = [unit if unit in largest else _OTHER for unit in unit_of_net]
    indices = {unit: index for index, unit in enumerate(sorted(set(unit_of_net)))}
    return list(indices), bytes(indices[unit] for unit in unit_of_net)


def _unit_names(subject: Subject) -> Iterator[str]:
    """Yields each net's unit: the one that the core's description names, or else the instance in the top."""
    netlist = subject.netlist
    for net, (kind, name) in enumerate(zip(netlist.kind.tolist(), netlist.names, strict=True)):
        if kind < Kind.RISING:
            yield "inputs"
        elif unit := subject.unit(net):
            yield unit
        elif "." in name:
            yield name.partition(".")[0]
        else:
            yield _OTHER
