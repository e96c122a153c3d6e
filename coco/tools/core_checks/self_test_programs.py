"""The small programs that test a core's description, each with the outcome that it must have.

Each check is a function that runs some of them, and yields the problems that it sees.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random
from typing import NamedTuple

from coco.cpu import BuiltCore, Core
from coco.isa.registers import SP
from coco.labels.program import program_labels
from coco.program.loading.load import load_program
from coco.simulation.execution import REGISTERS, Execution
from coco.simulation.program_run import ExecutionError
from coco.simulation.runner import execute
from coco.support.monitor import Monitor
from coco.trace.faults import explained_faults
from coco.verification.engine import start_engine
from coco.verification.flows.on_core import ProgramOnCore
from coco.verification.settings import Settings

MOST_CYCLES = 20_000

_WORD = 2**32
_A, _B = 0x9E3779B9, 0x00001234
_BASE_RESULTS = {"add": _A + _B, "sub": _A - _B, "xor": _A ^ _B, "sra": (_A - _WORD) >> _B % 32, "slt": 1}
_M_RESULTS = {"mul": _A * _B, "mulhu": _A * _B >> 32, "divu": _A // _B, "remu": _A % _B}
_DATA = ".data\n.balign 256\nnear: .word 0x44332211, 0\n.balign 256\n.skip 252\nfar: .word 0x88776655\n"
_LOOP = ("li x5, 3", "1: addi x6, x6, 1", "bne x5, x6, 1b")
_SECRET = "# coco: secret a = x5 ^ x6"


@dataclass(frozen=True)
class Runner:
    """Runs lines of assembly on the core under test."""

    core: Core
    simulator: str | None
    path: Path  # where each program is written
    monitor: Monitor
    built_cores: dict[int, BuiltCore] = field(default_factory=dict)

    def run(self, *lines: str, values: Mapping[str, str] = {}, data: str = "") -> Execution:
        self.path.write_text("\n".join([".globl _start", "_start:", *lines, "ebreak", data]))
        execution = execute(
            load_program([self.path]),
            self.core,
            values=values,
            simulator=self.simulator,
            max_cycles=MOST_CYCLES,
            until_stop=True,
            built_cores=self.built_cores,
            monitor=self.monitor,
        )
        assert isinstance(execution, Execution)
        return execution


class Check(NamedTuple):
    title: str
    problems: Callable[[Runner], Iterator[str]]
    advice: str  # where to look if there is a problem


def checks_for(core: Core) -> list[Check]:
    """Returns all checks. The first is that the core boots."""
    checks = [
        Check("boots and halts", _boot, "Check the clock, the reset, the boot address, the ties and halt."),
        Check("registers are where it says", _registers, "Check state.register."),
        Check(
            "loads and stores reach memory", _memory, "Check the data bus, and state.memory if you give it."
        ),
        Check(f"computes as {core.isa}", _arithmetic, "Check isa against the core's parameters."),
        Check("reports each instruction once, in order", _retirement, "Check retire and the stages."),
        Check(
            "labels reach the first instruction",
            _first_instruction,
            "The first stage must start before registers are read.",
        ),
        Check(
            "the last instruction finishes", _last_instruction, "Raise pipeline.drain, or signal halt later."
        ),
        Check("ends at a stop", _stop, "Check retire."),
        Check("draws fresh randomness", _randomness, "Check the data bus and the rng ports."),
        Check("notices a branch on a share", _branch_on_a_share, "Check the instruction bus and retire."),
        Check("reports traps and stray accesses", _failures, "Check trap, trap_pc and the fault output."),
    ]
    if core.caches.instructions:
        checks.append(Check("runs warm", _warm, "Check setup.code, caches and the first stage."))
    return checks


def hides_a_cache(runner: Runner) -> bool:
    """Tells whether the core runs a loop from a cache that its description does not name."""
    return not runner.core.caches.instructions and runner.run(*_LOOP).shows_a_cache


def _boot(runner: Runner) -> Iterator[str]:
    if not runner.run("nop", "nop").instructions:
        yield "no instruction retires"


def _registers(runner: Runner) -> Iterator[str]:
    """The core stores what coco put into each register, and coco reads what the core then puts there."""
    rng = Random(0)
    before = {number: rng.getrandbits(32) for number in REGISTERS if number != SP}
    after = {number: rng.getrandbits(32) for number in REGISTERS}
    lines = []
    for number in before:
        lines += [f"# coco: public p{number} = x{number}", f"sw x{number}, -{4 * number}(sp)"]
    lines += [f"li x{number}, {value}" for number, value in after.items()]
    run = runner.run(*lines, values={f"p{number}": f"{value:x}" for number, value in before.items()})
    for number, value in after.items():
        yield from _mismatch(f"x{number}", run.register(number), value)
    for number, value in before.items():
        stored = _word_at(run, run.memory_map.stack_top - 4 * number)
        yield from _mismatch(f"the stored x{number}", stored, value)


def _memory(runner: Runner) -> Iterator[str]:
    """Loads and stores of each width must work, in two blocks of the memory."""
    loads = ["lw x7, 0(x5)", "lbu x8, 1(x6)", "lhu x9, 2(x6)"]
    stores = ["sw x7, 4(x5)", "sb x8, 2(x5)", "sh x7, 2(x6)"]
    run = runner.run("la x5, near", "la x6, far", *loads, *stores, data=_DATA)
    for number, value in ((7, 0x44332211), (8, 0x66), (9, 0x8877)):
        yield from _mismatch(f"the loaded x{number}", run.register(number), value)
    near, far = run.register(5), run.register(6)
    for address, value in ((near, 0x44662211), (near + 4, 0x44332211), (far, 0x22116655)):
        yield from _mismatch(f"the word at {address:#x}", _word_at(run, address), value)


def _arithmetic(runner: Runner) -> Iterator[str]:
    """The core must have the instructions of the extensions that its description claims."""
    results = _expected_results(runner.core)
    destinations = {mnemonic: number for number, mnemonic in enumerate(results, 10)}
    lines = [f"li x5, {_A}", f"li x6, {_B}"]
    lines += [f"{mnemonic} x{number}, x5, x6" for mnemonic, number in destinations.items()]
    if _has_extension(runner.core, "c"):
        lines += [".option rvc", "c.mv x7, x6", "lui x8, 1"]
    else:
        lines += ["mv x7, x6"]
    run = runner.run(*lines)
    for mnemonic, number in destinations.items():
        yield from _mismatch(f"the result of {mnemonic}", run.register(number), results[mnemonic])
    yield from _mismatch("the result of mv", run.register(7), _B)


def _retirement(runner: Runner) -> Iterator[str]:
    """Two rounds of a loop and a jump must retire in order, and each instruction must show in a stage."""
    loop = ["1: sw x5, -4(sp)", "lw x6, -4(sp)", "addi x5, x6, -1", "bnez x5, 1b"]
    run = runner.run("li x5, 2", *loop, "j 2f", "nop", "2: nop")
    expected = [run.program.entry + 4 * index for index in (0, 1, 2, 3, 4, 1, 2, 3, 4, 5, 7)]
    if run.retired.tolist() != expected:
        yield f"it retires {_addresses(run.retired.tolist())} instead of {_addresses(expected)}"
    if unseen := set(expected).difference(run.stage_pcs.reshape(-1).tolist()):
        yield f"no stage ever shows {_addresses(sorted(unseen))}"


def _first_instruction(runner: Runner) -> Iterator[str]:
    """Labels go in when a stage shows the entry. An operand that was read before would have none."""
    for lines in (["or x7, x5, x0"], ["or x7, x0, x5"], ["sw x5, -4(sp)", "lw x7, -4(sp)"]):
        if not _propagate_labels(runner.run(_SECRET, *lines)).fills_x7:
            yield f"the share in x5 does not reach x7 through `{lines[0]}`"


def _last_instruction(runner: Runner) -> Iterator[str]:
    """A slow instruction right before the halt must still write its result."""
    start = [f"li x5, {_A}", f"li x6, {_B}", "sw x5, -4(sp)"]
    results = _expected_results(runner.core)
    mnemonics = [mnemonic for mnemonic in ("add", "sra", "mul", "divu") if mnemonic in results]
    final_lines = {f"{mnemonic} x7, x5, x6": results[mnemonic] for mnemonic in mnemonics}
    final_lines["lw x7, -4(sp)"] = _A
    for line, value in final_lines.items():
        yield from _mismatch(f"x7 after a final `{line}`", runner.run(*start, line).register(7), value)
    run = runner.run(*start, "sw x6, -4(sp)")
    yield from _mismatch("the word of a final store", _word_at(run, run.memory_map.stack_top - 4), _B)


def _stop(runner: Runner) -> Iterator[str]:
    """A `stop` behind a loop must end the run after the last round, though it is fetched earlier."""
    has_cache = runner.core.caches.instructions or hides_a_cache(runner)
    distance = ["nop"] * len(runner.core.stages) if has_cache else []
    run = runner.run(*_LOOP, *distance, "# coco: stop", "li x6, 9")
    yield from _mismatch("a loop's counter at the stop", run.register(6), 3)


def _randomness(runner: Runner) -> Iterator[str]:
    run = runner.run("la x5, coco_rng", "lw x6, 0(x5)", "lw x7, 0(x5)", "lw x8, 0(x5)")
    words = {run.register(number) for number in (6, 7, 8)}
    if 0 in words or len(words) < 3:
        yield "loads of coco_rng give zero, or the same word twice"


def _branch_on_a_share(runner: Runner) -> Iterator[str]:
    run = runner.run(_SECRET, "beqz x5, 1f", "nop", "nop", "1: nop")
    if not _propagate_labels(run).steers_the_core:
        yield "no control output depends on the branch"


def _failures(runner: Runner) -> Iterator[str]:
    """A trap and an access outside the memory must each end the run, and name the right instruction."""
    for line, cause in (("ecall", "trap on"), ("lw x6, 0(x5)", "outside the program's memory")):
        try:
            runner.run("li x5, 0x70000000", line, "nop")
        except ExecutionError as error:
            if cause not in str(error):
                raise
            mnemonic = line.split()[0]
            if f"`{mnemonic}" not in str(error):
                yield f"`{line}` fails, but another instruction gets the blame"
        else:
            yield f"`{line}` goes unnoticed"


def _warm(cold: Runner) -> Iterator[str]:
    """A warm run must take its code from the cache, and its labelled data from registers and memory."""
    runner = replace(cold, core=cold.core.with_warmth(True), built_cores={})
    run = runner.run("# coco: secret a = near[4] ^ far[4]", "la x5, near", "lw x7, 0(x5)", data=_DATA)
    if run.fetched_instructions:
        yield "a warm run still fetches its instructions from memory"
    if not _propagate_labels(run).fills_x7:
        yield "a share in memory does not reach x7 in a warm run"
    yield from _first_instruction(runner)


class _Spread(NamedTuple):
    """A spread says where a program's labels have gone by its end."""

    fills_x7: bool  # every bit of x7 depends on a label
    steers_the_core: bool  # a control output does


def _propagate_labels(run: Execution) -> _Spread:
    subject = ProgramOnCore(run, program_labels(run))
    engine = start_engine(subject, Settings(model="value", jobs=1))
    with explained_faults(subject.netlist):
        while not engine.finished and engine.cycle < subject.cycles - 1:
            engine.play_batch(subject.cycles - 1)
    fills_x7 = all(engine.support(engine.view(net)) for net in run.built.register_nets(7))
    return _Spread(fills_x7, steers_the_core=engine.tainted is not None)


def _has_extension(core: Core, letter: str) -> bool:
    return letter in core.isa.removeprefix("rv32").partition("_")[0]


def _expected_results(core: Core) -> dict[str, int]:
    """Returns what some of the core's instructions make of `_A` and `_B`, by mnemonic."""
    results = _BASE_RESULTS | _M_RESULTS if _has_extension(core, "m") else _BASE_RESULTS
    return {mnemonic: value % _WORD for mnemonic, value in results.items()}


def _word_at(run: Execution, address: int) -> int:
    return int.from_bytes(run.memory(address, 4), "little")


def _mismatch(what: str, found: int, expected: int) -> Iterator[str]:
    """Yields one problem if two words differ, and else none."""
    if found != expected:
        yield f"{what} is {found:#010x} instead of {expected:#010x}"


def _addresses(pcs: list[int]) -> str:
    return " ".join(f"{pc:#x}" for pc in pcs[:16]) or "nothing"
