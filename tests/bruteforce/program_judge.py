"""Verifies a drawn program on a core, and holds the report against the interpreter.

The core is the hardened Ibex, where the value of a net depends on the operands of one instruction at most.
So a bit of a result that leaks must be found, and a witness must show in some instruction's operands.
"""

import coco
from coco.cpu import load_core
from coco.program.loading.load import load_program
from coco.simulation.runner import execute

from bruteforce.interpreter import Runs
from bruteforce.programs import SECRET_BITS, draw_program

CORE = "ibex_secured"


def judge_program(seed, folder):
    """Returns the verdict on the seed's program, and all that is wrong with the report."""
    drawn = draw_program(seed)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "program.S").write_text(drawn.text())
    program = load_program([folder / "program.S"])
    report = coco.verify(program, CORE, model="value", simulator="builtin")
    traced = execute(program, load_core(CORE), simulator="builtin")
    runs = Runs(drawn, is_taken=lambda register: traced.register(int(register.removeprefix("x"))) == 0)
    return report.verdict, list(_faults(runs, report))


def _faults(runs, report):
    if report.verdict == "secure" and runs.a_result_leaks():
        yield "missed leak: a bit of a result depends on a secret"
    for finding in report.findings:
        if finding.witness and not runs.operands_tell_apart(*map(_secrets_of, finding.witness.secrets)):
            yield f"false leak: no operands tell {finding.witness.secrets} apart"


def _secrets_of(side):
    """Returns `k` and `w` on one side of a witness. What it does not name is 0."""
    return sum(side.get(f"k[{bit}]", 0) << bit for bit in range(SECRET_BITS)), side.get("w", 0)
