"""Compare masked with plain on seeded C functions. Exits 1 unless all are equal, and keeps the others."""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

from differential.judge import BATCH, judge
from differential.machine import PROCESSORS


def main():
    parser = argparse.ArgumentParser(prog="python -m differential", description=__doc__)
    parser.add_argument("--functions", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0, help="the seed of the first function")
    parser.add_argument("--isa", choices=PROCESSORS, default="rv32")
    options = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="differential-"))
    seeds = range(options.seed, options.seed + options.functions)
    counts = Counter()
    for start in range(0, len(seeds), BATCH):
        for seed, outcome in judge(seeds[start : start + BATCH], folder, options.isa).items():
            counts[outcome.kind] += 1
            if outcome.kind != "equal":
                print(f"seed {seed} {outcome.kind}: {outcome.detail}", flush=True)
    print(", ".join(f"{count} {kind}" for kind, count in counts.most_common()))
    if any(folder.iterdir()):
        return 1
    folder.rmdir()
    return 0


if __name__ == "__main__":
    sys.exit(main())
