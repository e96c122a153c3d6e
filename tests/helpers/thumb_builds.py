"""Builds programs for Thumb-2 in the current folder, and ELF files as a user's own toolchain would."""

from pathlib import Path

import pytest

from coco.program.loading.load import load_program
from coco.program.model import BuildOptions
from coco.program.toolchain import run_tool
from coco.support.errors import CocoError

CORTEX_M4 = ("--target=thumbv7em-none-eabi", "-mcpu=cortex-m4")


def written(files):
    """Writes each file that has a text, and returns the names of them all."""
    for name, text in files.items():
        if text is not None:
            Path(name).write_text(text)
    return list(files)


def load(files, architecture="thumb2", **options):
    return load_program(written(files), BuildOptions(**options), architecture=architecture)


def refusal(files, architecture="thumb2", **options):
    with pytest.raises(CocoError) as error:
        load(files, architecture, **options)
    return str(error.value)


def instructions(program):
    """Returns the instructions from the entry to the first `bkpt`, which is left out."""
    found = [program.instruction_at(program.entry)]
    while found[-1].mnemonic not in ("bkpt", ""):
        found.append(program.instruction_at(found[-1].next_pc))
    return found[:-1]


def tool(name, *arguments):
    result = run_tool(name, arguments, "test")
    assert result.returncode == 0, result.stderr
