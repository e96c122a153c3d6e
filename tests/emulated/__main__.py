"""Compare the instruction-level models with Unicorn on seeded random code. Exits 1 unless all agrees."""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

from emulated.agreement import disagreements
from emulated.machines import FaultError
from emulated.programs import draw_program
from emulated.sequences import draw_sequence
from emulated.verdicts import judge

ARCHITECTURES = ("rv32", "thumb2")


def compare_sequences(architecture, seeds):
    """Prints each disagreement and a summary, and returns how many sequences disagree."""
    mnemonics = Counter()
    faulty = 0
    for seed in seeds:
        try:
            sequence = draw_sequence(architecture, seed)
        except FaultError as error:
            faults, listing = [f"Unicorn faults: {error}"], ""
        else:
            mnemonics.update(sequence.drawn)
            faults = list(disagreements(sequence, seed))
            listing = sequence.listing() if faults else ""
        if faults:
            faulty += 1
            print(f"{architecture}, seed {seed}: {'; '.join(faults)}\n{listing}", flush=True)
    covered = f"{mnemonics.total()} instructions of {len(mnemonics)} mnemonics"
    print(f"{architecture}: {len(seeds)} sequences with {covered}, {faulty} disagree")
    return faulty


def compare_verdicts(architecture, seeds):
    """Prints each disagreement and a summary, and returns how many reports are wrong."""
    verdicts = Counter()
    faulty = 0
    with tempfile.TemporaryDirectory() as folder:
        for seed in seeds:
            faults = []
            for model, order, verdict, fault in judge(architecture, seed, Path(folder)):
                verdicts[model, order, verdict] += 1
                if fault:
                    faults.append(f"{architecture}, seed {seed}, {model} at order {order}: {fault}")
            if faults:
                faulty += len(faults)
                print(*faults, draw_program(architecture, seed).text(), sep="\n", flush=True)
    for (model, order, verdict), count in sorted(verdicts.items()):
        print(f"{architecture}, {model} at order {order}: {count} {verdict}")
    print(f"{architecture}: {len(seeds)} programs with {verdicts.total()} reports, {faulty} disagree")
    return faulty


def main():
    parser = argparse.ArgumentParser(prog="python -m emulated", description=__doc__)
    amounts = parser.add_mutually_exclusive_group(required=True)
    amounts.add_argument("--sequences", type=int, help="compare what so many sequences compute")
    amounts.add_argument("--programs", type=int, help="compare the verdicts on so many programs")
    parser.add_argument("--architecture", choices=ARCHITECTURES, help="the default is both")
    parser.add_argument("--seed", type=int, default=0, help="the seed of the first one")
    options = parser.parse_args()
    compare = compare_sequences if options.sequences else compare_verdicts
    seeds = range(options.seed, options.seed + (options.sequences or options.programs))
    architectures = [options.architecture] if options.architecture else ARCHITECTURES
    faulty = sum(compare(architecture, seeds) for architecture in architectures)
    return 1 if faulty else 0


if __name__ == "__main__":
    sys.exit(main())
