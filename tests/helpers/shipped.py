"""Runs, verifies and edits the shipped programs."""

import re
import shutil

import coco
from coco.support.resources import PROGRAMS

CORE = "ibex_secured"


def edited(folder, name, old, new):
    """Writes a copy of a shipped program with one edit, beside the files that it may include."""
    for include in PROGRAMS.glob("*.inc"):
        shutil.copy(include, folder)
    source = (PROGRAMS / f"{name}.S").read_text()
    assert source.count(old) == 1
    path = folder / f"{name}.S"
    path.write_text(source.replace(old, new))
    return path


def with_narrow_labels(source):
    """Returns the source with labels on only four bits of each register that its annotations name."""
    lines = source.splitlines()
    return "\n".join(re.sub(r"\bx\d+", r"\g<0>[3:0]", line) if "coco:" in line else line for line in lines)


def run(path, core, *defines, **settings):
    """Runs a program with these macros, on the built-in simulator."""
    options = coco.BuildOptions(defines=defines)
    return coco.run(path, core, options=options, simulator="builtin", **settings)


def verify(path, core, *defines, **settings):
    """Verifies a program with these macros, on the built-in simulator."""
    options = coco.BuildOptions(defines=defines)
    return coco.verify(path, core, options=options, simulator="builtin", **settings)


def in_hex(values):
    """Returns words by name as `coco.run` takes and gives them for registers."""
    return {name: f"{value:08x}" for name, value in values.items()}


def words(path, values, seed=0, defines=()):
    """Returns, as numbers, the outputs of a program whose secrets and outputs are in registers."""
    options = coco.BuildOptions(defines=defines)
    outputs = coco.run(path, CORE, options=options, values=in_hex(values), seed=seed).outputs
    return {name: int(value, 16) for name, value in outputs.items()}


def units(report):
    return {finding.unit for finding in report.findings}


def blames(report, text):
    """Returns whether some finding blames a line that holds `text`."""
    return any(text in culprit.source for finding in report.findings for culprit in finding.instructions)
