"""Measures the speed of the instruction-level models, beside the ibex_secured netlist."""

from __future__ import annotations

from pathlib import Path
from tempfile import TemporaryDirectory

from bench.goals import Goal, missed_goals, wrong_verdicts
from bench.measure import Case, Results, measure
from bench.tables import print_row

TURNS = 1_000_000
_AES_RUNS = (
    ("AES-128, default model", "aes128.S -DCLEAR_BUS"),
    ("AES-128 by value", "aes128.S --model value"),
)
# Each loop mixes a word, stores it, loads it and multiplies, while two shares wait in their registers.
_LOOPS = {
    "rv32": f"""// coco: secret a = x5 ^ x6
_start: li x7, {TURNS}; li x8, 1
1:      slli x9, x8, 13; xor x8, x8, x9; sw x8, -4(sp); lw x10, -4(sp); mul x11, x10, x8
        addi x7, x7, -1; bnez x7, 1b
        xor x5, x5, x8; ebreak
""",
    "thumb2": f"""// coco: secret a = r5 ^ r6
_start: ldr r7, ={TURNS}; movs r0, #1
1:      lsls r1, r0, #13; eors r0, r0, r1; str r0, [sp, #-4]; ldr r2, [sp, #-4]; mul r3, r2, r0
        subs r7, r7, #1; bne 1b
        eor r5, r5, r0; bkpt
""",
}


def models() -> list[str]:
    """Prints the figures, and returns what failed."""
    print(
        "| Program | Core | Instructions | Verifying, s | With building and running, s | Whole command, s |"
    )
    print("|---|---|--:|--:|--:|--:|")
    results: Results = {}
    goals = []
    for title, arguments in _AES_RUNS:
        cases = [Case(title, arguments, runs=5, core=core) for core in ("ibex_secured", "rv32")]
        on_netlist, on_model = (results.setdefault(case, measure(case)) for case in cases)
        goals.append(Goal(f"{title}, factor in speed", on_netlist.total / on_model.total, "above", 5))
    with TemporaryDirectory() as folder:
        for core, text in _LOOPS.items():
            path = Path(folder, f"{core}.S")
            path.write_text(text)
            case = Case("A loop without labels", f"{path} --max-cycles {10 * TURNS}", core=core)
            run = results[case] = measure(case)
            goals.append(
                Goal(f"Instructions a second on {core}", run.instructions / run.wall, "above", 1_000_000)
            )
    for case, run in results.items():
        seconds = (f"{figure:.2f}" for figure in (run.verify, run.total, run.wall))
        print_row(case.title, f"`{case.core}`", run.instructions, *seconds)
    return wrong_verdicts(results) + missed_goals(goals)
