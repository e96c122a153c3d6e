"""Drops, at a `start`, each label that the rest of the run does not read.

The retired instructions show which registers and words are read. They only bound where a labelled address
may lead, and do not show whether a core keeps data in a cache. So a first pass gives a marker to each
doubtful flop. A flop whose marker reaches a register, memory or the control flow keeps its label.

An instruction-level model has no such doubt. Its first pass simply notes what each step reads.

Either pass ends at a branch that may depend on a label. The proof must then end there too.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from coco import _kernel
from coco.labels.model import Flops
from coco.labels.program import program_labels
from coco.simulation.execution import REGISTERS, Execution
from coco.simulation.interpretation import Interpretation
from coco.simulation.liveness import read_after_start, word_at, words_within_reach
from coco.simulation.program_run import ProgramRun
from coco.support.errors import CocoError
from coco.support.monitor import Monitor
from coco.verification.engine import start_engine
from coco.verification.flows.on_core import ProgramOnCore
from coco.verification.flows.on_model import ProgramOnModel
from coco.verification.flows.running_program import RunningProgram
from coco.verification.scouting import scout
from coco.verification.settings import Settings

DROP_CYCLE = -1
"""Labels are dropped one cycle early, so that a transition in cycle 0 does not show them."""


def subject_of(execution: ProgramRun) -> ProgramOnCore | ProgramOnModel:
    """Returns the run with the labels of its annotations, of which a `start` has dropped none yet."""
    if isinstance(execution, Interpretation):
        return ProgramOnModel(execution, program_labels(execution))
    assert isinstance(execution, Execution)
    return ProgramOnCore(execution, program_labels(execution))


def labelled_run(execution: ProgramRun, monitor: Monitor) -> RunningProgram:
    """Returns the run with all its labels in place."""
    subject = subject_of(execution)
    if execution.start is None:
        return subject
    if isinstance(subject, ProgramOnModel):
        cells, is_provisional = _unread_cells(subject, monitor)
        labels = replace(subject.labels, concrete=(Flops(0, cells),), is_provisional=is_provisional)
        return ProgramOnModel(subject.execution, labels)
    return _without_labels(subject, *_unread_flops(subject, monitor))


def _unread_cells(subject: ProgramOnModel, monitor: Monitor) -> tuple[tuple[int, ...], bool]:
    """Returns the cells that a model's run does not read behind its start, and if the pass ended early."""
    cells = subject.execution.cells
    engine = start_engine(subject, Settings(model="value", jobs=1))
    engine.watch_usage()
    scout(engine, subject, -1, monitor)
    if engine.tainted is not None:
        raise _branch_before_start(subject, engine.tainted, engine.cycle)
    engine.place_labels()
    nodes = {holder: engine.nodes_of(list(cells.of_holder(holder))) for holder in engine.labelled_words()}
    scout(engine, subject, subject.cycles - 1, monitor)
    unread = set(engine.unread_holders())
    _require_secret(subject, engine, [node for holder in nodes.keys() - unread for node in nodes[holder]])
    return tuple(
        cell for holder in sorted(unread) for cell in cells.of_holder(holder)
    ), engine.tainted is not None


def _require_secret(subject: RunningProgram, engine: _kernel.Engine, read_nodes: list[int]) -> None:
    """Refuses a start behind which the run reads none of the values that depend on a secret."""
    start = subject.execution.start
    assert start is not None
    if not engine.support(read_nodes):
        cause = (
            "nothing behind this start reads a value that depends on a secret, so there is nothing to check"
        )
        raise CocoError(cause, start.file, start.line)


def _without_labels(subject: ProgramOnCore, flops: set[int], is_provisional: bool = False) -> ProgramOnCore:
    concrete = (*subject.labels.concrete, Flops(DROP_CYCLE, tuple(sorted(flops))))
    return ProgramOnCore(
        subject.execution, replace(subject.labels, concrete=concrete, is_provisional=is_provisional)
    )


def _unread_flops(subject: ProgramOnCore, monitor: Monitor) -> tuple[set[int], bool]:
    """Returns the same as `_unread_cells`, for the flops of a netlist."""
    execution = subject.execution
    macro_words = _labelled_macro_words(subject, monitor)
    flops = subject.netlist.flops.tolist() + [cell for word in macro_words for cell in word]
    words = _architectural_words(execution)
    architectural = [net for word in words for net in word]  # The kernel watches a macro's cells unasked.
    if execution.built.macro is not None:  # It shows a whole word, however little of that a load keeps.
        architectural += execution.built.macro.port.read_data
    word_of = {net: word for word in words + macro_words for net in word}
    unread = set(flops).difference(*map(execution.nets, read_after_start(execution)))
    # A look-up passes the gates of words that it cannot select, so their markers would seem to be in use.
    out_of_reach = _out_of_reach(execution, [*words[len(REGISTERS) :], *macro_words])
    subject = _without_labels(subject, out_of_reach)
    while True:
        marked = Flops(DROP_CYCLE, tuple(sorted(unread - out_of_reach)))
        engine = start_engine(subject, Settings(model="value", jobs=1), marked, architectural)
        scout(engine, subject, DROP_CYCLE - 1, monitor)
        nodes = dict(zip(flops, engine.nodes_of(flops), strict=True))
        scout(engine, subject, subject.cycles - 1, monitor)
        if engine.tainted is not None and engine.cycle < 0:
            raise _branch_before_start(subject, engine.tainted, engine.cycle)

        reached = unread.intersection(_marked_flops_in_use(engine))
        for net in reached:
            unread.difference_update(word_of.get(net, [net]))
        # A marker that reaches the control flow ends the pass early, so that the rest is still to be seen.
        if engine.tainted is None or not reached:
            break
    _require_secret(subject, engine, [node for net, node in nodes.items() if net not in unread])
    return unread, engine.tainted is not None


def _out_of_reach(execution: Execution, memory_words: list[list[int]]) -> set[int]:
    """Returns the flops of those words that no load behind the start can read."""
    reachable = words_within_reach(execution)
    if reachable is None:
        return set()
    in_memory = {net for word in memory_words for net in word}
    return in_memory.difference(*(execution.nets(word_at(address)) for address in reachable))


def _architectural_words(execution: Execution) -> list[list[int]]:
    """Returns the flops of each register and of each word of memory."""
    registers = [execution.built.register_nets(register) for register in REGISTERS]
    memory: list[list[int]] = np.reshape(execution.built.memory_nets(), (-1, 32)).tolist()
    return registers + memory


def _labelled_macro_words(subject: ProgramOnCore, monitor: Monitor) -> list[list[int]]:
    """Returns the cells of each word of an SRAM macro that has a label at the start."""
    if not subject.core.has_macro:
        return []
    engine = start_engine(subject, Settings(model="value", jobs=1))
    scout(engine, subject, DROP_CYCLE, monitor)
    return [subject.macro_word(index).nets for index in engine.labelled_words()]


def _marked_flops_in_use(engine: _kernel.Engine) -> list[int]:
    markers = [name for name in engine.publics_in_use() if name >= _kernel.FIRST_UNKNOWN]
    return [engine.unknown(name - _kernel.FIRST_UNKNOWN)[0] for name in markers]


def _branch_before_start(subject: RunningProgram, net: int, cycle: int) -> CocoError:
    cause = (
        "before the start, the control flow depends on a labelled value, so one run does not stand for all. "
        "If the value is a mask, as in rejection sampling, name the sampler with `random from FUNCTION mod q`"
    )
    for culprit in subject.culprits([(net, cycle)], [], "control"):
        return CocoError(
            f"`{culprit.text}`: {cause}", culprit.file or subject.execution.program.name, culprit.line
        )
    return CocoError(cause, subject.execution.program.name)
