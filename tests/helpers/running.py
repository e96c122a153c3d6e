"""Builds the programs that tests run on a core."""

import subprocess
import sys

import pytest

from coco.cpu import shipped_cores
from coco.program.loading.load import load_program
from coco.program.model import BuildOptions

from helpers.long_cases import long

every_core = pytest.mark.parametrize("core", shipped_cores(), ids=lambda core: core.name)
# Verilator takes about ten seconds to compile a core.
every_verilated_core = pytest.mark.parametrize(
    "core",
    [core if core.name.endswith("_secured") else long(core) for core in shipped_cores()],
    ids=lambda core: core.name,
)

# One use of a share by each unit that computes.
ALU_USES = [
    "xor {result}, {share}, x0",
    "or {result}, x0, {share}",
    "addi {result}, {share}, 1",
    "sltu {result}, x0, {share}",
    "srai {result}, {share}, 0",
    "mul {result}, {share}, a1",
    "divu {result}, {share}, a1",
]


def has_compressed(core):
    standard_extensions, _, _ = core.isa.removeprefix("rv32").partition("_")
    return "c" in standard_extensions


def write_source(folder, body):
    """Writes a program that starts at the body's first instruction, and keeps the body's line numbers."""
    path = folder / "test.S"
    path.write_text(f".globl _start; _start: {body}\n")
    return path


def assemble(folder, body, **options):
    return load_program([write_source(folder, body)], BuildOptions(**options))


def link_firmware(folder, body, labels="", **options):
    """Returns a program from an ELF file with its code in flash at 0x08000000 and its data at 0x20000000."""
    (folder / "link.ld").write_text(
        "SECTIONS { . = 0x08000000; .text : { *(.text) } .rodata : { *(.rodata) }\n"
        ". = 0x20000000; .data : { *(.data) } .bss : { *(.bss) } }\n"
    )
    (folder / "labels.txt").write_text(labels)
    target = ["--target=riscv32-unknown-elf", "-march=rv32im", "-mno-relax", "-g"]
    for command in (
        ["clang", *target, "-c", write_source(folder, body), "-o", "test.o"],
        ["ld.lld", "-T", "link.ld", "test.o", "-o", "test.elf"],
    ):
        subprocess.run([sys.executable, "-m", "ziglang", *command], cwd=folder, check=True)
    labels_file = folder / "labels.txt" if labels else None
    return load_program([folder / "test.elf"], BuildOptions(labels=labels_file, **options))
