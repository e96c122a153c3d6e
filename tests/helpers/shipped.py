"""What the tests of the shipped programs share."""

import shutil

import coco
from coco.support.resources import PROGRAMS

CORE = "ibex_secured"


def edited(folder, name, old, new):
    """A copy of a shipped program with one edit, beside the files that it may include."""
    for include in PROGRAMS.glob("*.inc"):
        shutil.copy(include, folder)
    source = (PROGRAMS / f"{name}.S").read_text()
    assert source.count(old) == 1
    path = folder / f"{name}.S"
    path.write_text(source.replace(old, new))
    return path


def words(path, values, seed=0):
    """The outputs of a program whose secrets and outputs are in registers, as numbers."""
    values = {name: f"{value:08x}" for name, value in values.items()}
    outputs = coco.run([path], CORE, values=values, seed=seed).outputs
    return {name: int(value, 16) for name, value in outputs.items()}
