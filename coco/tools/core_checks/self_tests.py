"""Tests a core's description with small programs whose outcome is known."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from coco.cpu import Core, build_core, load_core
from coco.cpu.standing import record_self_tests, self_test_key
from coco.labels.program import program_labels
from coco.program.loading.load import load_program
from coco.simulation.execution import REGISTERS, Execution, ExecutionError
from coco.simulation.memory_map import MIN_BLOCKS
from coco.simulation.ports import Ports
from coco.simulation.runner import execute
from coco.simulation.simulators import choose_simulator
from coco.support.errors import CocoError
from coco.support.monitor import SILENT, Monitor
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


@dataclass(frozen=True)
class SelfTest:
    title: str
    problem: str | None  # None if it passed
    advice: str  # where to look if it did not


def check_core(
    core: str | Path,
    *,
    params: Mapping[str, str | int] = {},
    simulator: str | None = None,
    monitor: Monitor = SILENT,
) -> list[SelfTest]:
    """Run every self-test. A description that cannot be read or built raises `CocoError`."""
    described, simulator = load_core(core, params), choose_simulator(simulator)
    key = self_test_key(described, monitor)
    built = build_core(described, MIN_BLOCKS, monitor)
    Ports(built.netlist)
    flops = [net for register in REGISTERS for net in built.register_nets(register)]
    flops += built.memory_nets().reshape(-1).tolist()
    if len(set(flops)) < len(flops):
        record_self_tests(key, ["each bit of the state has a flop of its own"])
        raise CocoError("'state' names one flop for two bits of the registers or the memory", described.path)
    results = []
    with TemporaryDirectory(prefix="coco-") as folder:
        tests = _Tests(described, simulator, Path(folder, "selftest.S"), monitor)
        for title, test, advice in tests.listed():
            try:
                problem = next(test(), None)
            except CocoError as error:
                problem = re.sub(r"^\S*selftest\.S(:\d+)?: ", "", str(error))
            results.append(SelfTest(title, problem, advice))
            if problem and len(results) == 1:
                break
    record_self_tests(key, [test.title for test in results if test.problem])
    return results


class _Tests:
    """Each test yields its problems."""

    def __init__(self, core: Core, simulator: str, path: Path, monitor: Monitor) -> None:
        self.core, self.simulator, self.path, self.monitor = core, simulator, path, monitor
        self.letters = core.isa.removeprefix("rv32").partition("_")[0]

    def listed(self) -> list[tuple[str, Callable[[], Iterator[str]], str]]:
        return [
            (
                "boots and halts",
                self.boots,
                "Check the clock, the reset, the boot address, the ties and halt.",
            ),
            ("registers are where it says", self.registers, "Check state.register."),
            (
                "loads and stores reach memory",
                self.memory,
                "Check the data bus, and state.memory if you give it.",
            ),
            (f"computes as {self.core.isa}", self.computes, "Check isa against the core's parameters."),
            ("reports each instruction once, in order", self.order, "Check retire and the stages."),
            (
                "labels reach the first instruction",
                self.first,
                "The first stage must start before registers are read.",
            ),
            ("the last instruction finishes", self.last, "Raise pipeline.drain, or signal halt later."),
            ("ends at a stop", self.stop, "Check retire."),
            ("draws fresh randomness", self.randomness, "Check the data bus and the rng ports."),
            ("notices a branch on a share", self.branch, "Check the instruction bus and retire."),
            ("reports traps and stray accesses", self.failures, "Check trap, trap_pc and the fault output."),
        ]

    def run(self, body: str, values: Mapping[str, str] = {}, data: str = "") -> Execution:
        self.path.write_text(f".globl _start\n_start:\n{body}\nebreak\n{data}")
        return execute(
            load_program([self.path]),
            self.core,
            values=values,
            simulator=self.simulator,
            max_cycles=MOST_CYCLES,
            until_stop=True,
            monitor=self.monitor,
        )

    def boots(self) -> Iterator[str]:
        if not self.run("nop\nnop").instructions:
            yield "no instruction retires"

    def registers(self) -> Iterator[str]:
        """The core stores what coco put into each register, and coco reads what the core then puts there."""
        draw, numbers = Random(0).getrandbits, [number for number in REGISTERS if number != 2]
        before, after = {n: draw(32) for n in numbers}, {n: draw(32) for n in REGISTERS}
        lines = [f"# coco: public p{n} = x{n}\nsw x{n}, -{4 * n}(sp)" for n in numbers]
        lines += [f"li x{n}, {value}" for n, value in after.items()]
        run = self.run("\n".join(lines), {f"p{n}": f"{value:x}" for n, value in before.items()})
        for n, value in after.items():
            yield from _differs(f"x{n}", run.register(n), value)
        for n, value in before.items():
            yield from _differs(f"the stored x{n}", _word_at(run, run.memory_map.stack_top - 4 * n), value)

    def memory(self) -> Iterator[str]:
        lines = ["la x5, near", "la x6, far", "lw x7, 0(x5)", "lbu x8, 1(x6)", "lhu x9, 2(x6)"]
        run = self.run("\n".join([*lines, "sw x7, 4(x5)", "sb x8, 2(x5)", "sh x7, 2(x6)"]), data=_DATA)
        for n, value in ((7, 0x44332211), (8, 0x66), (9, 0x8877)):
            yield from _differs(f"the loaded x{n}", run.register(n), value)
        near, far = run.register(5), run.register(6)
        for address, value in ((near, 0x44662211), (near + 4, 0x44332211), (far, 0x22116655)):
            yield from _differs(f"the word at {address:#x}", _word_at(run, address), value)

    def computes(self) -> Iterator[str]:
        results = _BASE_RESULTS | (_M_RESULTS if "m" in self.letters else {})
        lines = [f"li x5, {_A}", f"li x6, {_B}", *(f"{it} x{n}, x5, x6" for n, it in enumerate(results, 10))]
        compressed = [".option rvc", "c.mv x7, x6", "lui x8, 1"] if "c" in self.letters else ["mv x7, x6"]
        run = self.run("\n".join(lines + compressed))
        for n, (name, value) in [*enumerate(results.items(), 10), (7, ("mv", _B))]:
            yield from _differs(f"the result of {name}", run.register(n), value % _WORD)

    def order(self) -> Iterator[str]:
        run = self.run(
            "li x5, 2\n1: sw x5, -4(sp)\nlw x6, -4(sp)\naddi x5, x6, -1\nbnez x5, 1b\nj 2f\nnop\n2: nop"
        )
        expected = [run.program.entry + 4 * index for index in (0, 1, 2, 3, 4, 1, 2, 3, 4, 5, 7)]
        if run.retired.tolist() != expected:
            yield f"it retires {_addresses(run.retired.tolist())} instead of {_addresses(expected)}"
        if unseen := set(expected).difference(run.stage_pcs.reshape(-1).tolist()):
            yield f"no stage ever shows {_addresses(sorted(unseen))}"

    def first(self) -> Iterator[str]:
        """Labels go in when a stage shows the entry. An operand that was read before would have none."""
        for line in ("or x7, x5, x0", "or x7, x0, x5", "sw x5, -4(sp)\nlw x7, -4(sp)"):
            run = self.run(f"# coco: secret a = x5 ^ x6\n{line}")
            if not self._play(run)[0]:
                yield f"the share in x5 does not reach x7 through `{line.splitlines()[0]}`"

    def _play(self, run: Execution) -> tuple[bool, bool]:
        """Whether all of x7 ends up with a label, and whether one steers the core."""
        subject = ProgramOnCore(run, program_labels(run))
        engine = start_engine(subject, Settings(model="value", jobs=1))
        with explained_faults(subject.netlist):
            while not engine.finished and engine.cycle < subject.cycles - 1:
                engine.play_batch(subject.cycles - 1)
        return all(
            engine.support(engine.view(net)) for net in run.built.register_nets(7)
        ), engine.tainted is not None

    def last(self) -> Iterator[str]:
        start = f"li x5, {_A}\nli x6, {_B}\nsw x5, -4(sp)\n"
        results = _BASE_RESULTS | (_M_RESULTS if "m" in self.letters else {})
        lines = {
            f"{name} x7, x5, x6": results[name] for name in ("add", "sra", "mul", "divu") if name in results
        }
        for line, value in {**lines, "lw x7, -4(sp)": _A}.items():
            yield from _differs(
                f"x7 after a final `{line}`", self.run(start + line).register(7), value % _WORD
            )
        run = self.run(start + "sw x6, -4(sp)")
        yield from _differs("the word of a final store", _word_at(run, run.memory_map.stack_top - 4), _B)

    def stop(self) -> Iterator[str]:
        run = self.run("li x5, 3\n1: addi x6, x6, 1\nbne x5, x6, 1b\n# coco: stop\nli x6, 9")
        yield from _differs("a loop's counter at the stop", run.register(6), 3)

    def randomness(self) -> Iterator[str]:
        run = self.run("la x5, coco_rng\nlw x6, 0(x5)\nlw x7, 0(x5)\nlw x8, 0(x5)")
        if len({run.register(n) for n in (6, 7, 8)} - {0}) < 3:
            yield "loads of coco_rng give zero, or the same word twice"

    def branch(self) -> Iterator[str]:
        if not self._play(self.run("# coco: secret a = x5 ^ x6\nbeqz x5, 1f\nnop\nnop\n1: nop"))[1]:
            yield "no control output depends on the branch"

    def failures(self) -> Iterator[str]:
        for line, cause in (("ecall", "trap on"), ("lw x6, 0(x5)", "outside the program's memory")):
            try:
                self.run(f"li x5, 0x70000000\n{line}\nnop")
            except ExecutionError as error:
                if cause not in str(error):
                    raise
                if f"`{line.split()[0]}" not in str(error):
                    yield f"`{line}` fails, but another instruction gets the blame"
            else:
                yield f"`{line}` goes unnoticed"


def _word_at(run: Execution, address: int) -> int:
    return int.from_bytes(run.memory(address, 4), "little")


def _differs(what: str, found: int, expected: int) -> Iterator[str]:
    if found != expected:
        yield f"{what} is {found:#010x} instead of {expected:#010x}"


def _addresses(pcs: list[int]) -> str:
    return " ".join(f"{pc:#x}" for pc in pcs[:16]) or "nothing"
