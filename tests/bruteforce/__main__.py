"""Judge the verifier on many seeded cases. Exits 1 on any fault, and keeps the files of that case."""

import argparse
import json
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from bruteforce.generate import FAMILIES, SECOND_ORDER_FAMILIES, draw
from bruteforce.judge import faults, forgetting_always, verify_drawn
from bruteforce.program_judge import judge_program


def run(seed, family, solver, folder, is_first_order):
    """Returns the verdict on one case, or the kind of its first fault in capitals."""
    attacker = draw(seed, family, is_first_order)
    case = attacker.case
    try:
        report = verify_drawn(case, folder, solver)
    except Exception as error:
        found = [f"crash: {error!r}"]
    else:
        found = list(faults(attacker, report, may_be_unproven=solver == "sat"))
        if not found:
            shutil.rmtree(folder)
            return report["verdict"]
        (folder / "report.json").write_text(json.dumps(report, indent=1))
    options = f"--order {case.order} --model {case.model} --from-cycle {case.from_cycle}"
    print(f"seed {seed} ({case.family}, {options}, in {folder}): {found[0]}", flush=True)
    return found[0].partition(":")[0].upper()


def run_program(seed, folder):
    """Does the same for a program."""
    verdict, found = judge_program(seed, folder)
    if not found:
        shutil.rmtree(folder)
        return verdict
    print(f"seed {seed} (in {folder}): {found[0]}", flush=True)
    return found[0].partition(":")[0].upper()


def main():
    families = {family.__name__: family for family in (*FAMILIES, *SECOND_ORDER_FAMILIES)}
    parser = argparse.ArgumentParser(prog="python -m bruteforce", description=__doc__)
    parser.add_argument("--cases", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0, help="the seed of the first case")
    parser.add_argument("--solver", choices=("ladder", "sat"), default="ladder")
    parser.add_argument("--family", choices=families, help="draw only this kind of circuit")
    parser.add_argument("--programs", action="store_true", help="draw programs in place of circuits")
    parser.add_argument("--forget", action="store_true", help="force forgetting at every cycle, at order 1")
    options = parser.parse_args()
    family = families.get(options.family)
    root = Path(tempfile.mkdtemp(prefix="bruteforce-"))
    seeds = range(options.seed, options.seed + options.cases)
    with forgetting_always(options.forget):
        if options.programs:
            outcomes = Counter(run_program(seed, root / str(seed)) for seed in seeds)
        else:
            outcomes = Counter(
                run(seed, family, options.solver, root / str(seed), options.forget) for seed in seeds
            )
    print(", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common()))
    if any(root.iterdir()):
        return 1
    root.rmdir()
    return 0


if __name__ == "__main__":
    sys.exit(main())
