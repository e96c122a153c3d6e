"""Measures the shipped programs, and holds the figures against the project's goals."""

from __future__ import annotations

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor

from bench.bitsliced import bitsliced
from bench.caches import caches
from bench.circuit import circuit
from bench.deployed import deployed
from bench.hpc2 import hpc2
from bench.ibex import ibex
from bench.ise_ciphers import ise_ciphers
from bench.ise_operations import ise_operations
from bench.ise_pairs import ise_pairs
from bench.masking import masked_ciphers, masked_tables
from bench.ml_kem import ml_kem
from bench.ml_kem_repairs import ml_kem_repairs
from bench.model_fidelity import model_fidelity
from bench.models import models
from bench.page import page
from bench.power import power
from bench.release import release
from bench.repair import repair
from bench.repair_speed import proved_aes, repair_release, repair_speed
from bench.suite import suite
from bench.swerv import swerv
from bench.thumb2 import thumb2_adder, thumb2_ciphers, thumb2_tables

_PARTS_IN_ORDER = (
    ibex,
    deployed,
    models,
    model_fidelity,
    circuit,
    swerv,
    caches,
    ise_pairs,
    ise_operations,
    ise_ciphers,
    page,
    suite,
    repair,
    proved_aes,
    repair_speed,
    repair_release,
    power,
    masked_tables,
    masked_ciphers,
    bitsliced,
    thumb2_tables,
    thumb2_ciphers,
    thumb2_adder,
    ml_kem,
    ml_kem_repairs,
    hpc2,
    release,
)
PARTS = {part.__name__: part for part in _PARTS_IN_ORDER}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("part", nargs="?", choices=PARTS, help="run only this part")
    chosen = parser.parse_args().part
    names = [chosen] if chosen else list(PARTS)
    failures = []
    for name in names:
        print(f"## {name}\n", flush=True)
        # On Linux a command's peak memory includes that of the process that started it. So each part gets a
        # process of its own, which no earlier part has made large.
        with ProcessPoolExecutor(1) as process:
            failures += process.submit(PARTS[name]).result()
        print()
    for failure in failures:
        print(f"FAILED {failure}", file=sys.stderr)
    return 1 if failures else 0


sys.exit(main())
