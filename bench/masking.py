"""`coco mask` on the S-boxes of the Maskara paper's Table II, and on whole ciphers."""

from __future__ import annotations

import random
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import coco
from bench.goals import Goal, judge
from bench.measure import Case, measure
from coco.support.resources import PROGRAMS

CORE = "ibex_secured"
WAYS: dict[str, dict[str, Any]] = {
    "Recomputed table": {"tables": "recomputed"},
    "Grouping alone": {"optimisations": ()},
    "And no remainder": {"optimisations": ("modulo",)},
    "And no test for zero": {"optimisations": ("modulo", "zero")},
    "And sparse q": {},
}
PAPER = {
    "PRESENT": (238, 331, 239, 182, 163),
    "DES": (711, 920, 685, 484, 417),
    "AES": (2637, 2185, 1761, 1448, 1083),
}


def masked(folder: str, source: Path, *defines: str, **keywords: Any) -> Path:
    path = Path(folder, f"{source.stem}.S")
    path.write_text(coco.mask(source, options=coco.BuildOptions(defines=defines), **keywords).text)
    return path


def cycles(path: Path, *defines: str) -> int:
    return coco.run(path, CORE, options=coco.BuildOptions(defines=defines), simulator="builtin").cycles


def masked_tables() -> list[str]:
    """The cycles of one lookup are those of sbox.c, less those of a program that only copies the byte."""
    print(f"| S-box | {' | '.join(WAYS)} | Gain over grouping |\n|---|{'--:|' * 6}")
    goals: list[Goal] = []
    with TemporaryDirectory() as folder:
        head = "unsigned char x, y;\n// coco: secret x\n// coco: output y\n"
        (copy := Path(folder, "copy.c")).write_text(head + "int main(void) { y = x; }")
        entries = ", ".join(map(str, random.Random(0).sample(range(256), 256)))
        (other := Path(folder, "other.c")).write_text(
            f"{head}static const unsigned char t[] = {{{entries}}};\nint main(void) {{ y = t[x]; }}"
        )
        around = cycles(masked(folder, copy))
        for title in (*PAPER, "A random 8-bit table"):
            source, table = (
                PROGRAMS / "c" / "sbox.c" if title in PAPER else other,
                f"TABLE={title.split()[0].lower()}_sbox",
            )
            own = [cycles(masked(folder, source, table, **it)) - around for it in WAYS.values()]
            beside = [f" ({it:,})" for it in PAPER.get(title, ())] or [""] * len(WAYS)
            cells = " | ".join(f"{a:,}{b}" for a, b in zip(own, beside, strict=True))
            print(f"| {title} | {cells} | {own[1] / own[-1]:.2f} |", flush=True)
            goals += [(f"{title}: gain over grouping", own[1] / own[-1], "above", 1.8)] * (title in PAPER)
            goals += [("AES: gain over the recomputed table", own[0] / own[-1], "above", 1)] * (
                title == "AES"
            )
    return judge({}, goals)


def masked_ciphers() -> list[str]:
    print("| Cipher | Unmasked cycles | Masked | Verdict | Whole command, s | Peak MiB |")
    print("|---|--:|--:|---|--:|--:|")
    results = {}
    with TemporaryDirectory() as folder:
        for title, name in (("AES-128", "aes128"), ("PRESENT-80", "present"), ("Speck64/128", "speck")):
            path = masked(folder, source := PROGRAMS / "c" / f"{name}.c")
            case = Case(title, f"{path} --model value", runs=1)
            it = results[case] = measure(case)
            cost = f"{cycles(source):,} | {it.cycles:,}"
            print(f"| {title} | {cost} | {it.verdict} | {it.wall:.0f} | {it.mebibytes:,.0f} |", flush=True)
        started, repair = perf_counter(), coco.fix(Path(folder, "present.S"), CORE)
        print(
            f"\nPRESENT is repaired in {perf_counter() - started:.0f} s, to {repair.cycles:,} cycles. "
            f"Its proof in the default model takes {repair.report.seconds['total']:.0f} s of those."
        )
    return judge(results, [])
