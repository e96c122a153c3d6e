"""Repairs a program, and checks the result with the verifier and with Unicorn."""

import re

import pytest
import unicorn
from unicorn.riscv_const import UC_RISCV_REG_X0

import coco
from coco.program.loading.load import load_program
from coco.simulation.values import draw_places, recombine

from helpers.circuits import write


def emulated(program, values):
    """The outputs under Unicorn. Every labelled place starts with its value from `values`, by its text."""
    cpu = unicorn.Uc(unicorn.UC_ARCH_RISCV, unicorn.UC_MODE_RISCV32)
    for start, size in ((0, 1 << 20), (0x10000000, 1 << 20), (0xFFFFF000, 1 << 12)):
        cpu.mem_map(start, size)
    for section in program.sections:
        cpu.mem_write(section.address, section.data)
    cpu.mem_write(4, (0x00100073).to_bytes(4, "little"))
    for number, value in {1: 4, 2: 0x100F0000, **program.registers}.items():
        cpu.reg_write(UC_RISCV_REG_X0 + number, value)
    for place in draw_places(program, {}, 0):
        if place.register:
            cpu.reg_write(UC_RISCV_REG_X0 + place.register, values[place.text])
        else:
            cpu.mem_write(place.start // 8, values[place.text].to_bytes(place.bits // 8, "little"))
    cpu.hook_add(unicorn.UC_HOOK_INTR, lambda *_: cpu.emu_stop())
    with pytest.raises(unicorn.UcError, match="INSN_INVALID"):
        cpu.emu_start(program.entry, 8, count=100_000)

    def read(place):
        if place.register:
            return cpu.reg_read(UC_RISCV_REG_X0 + place.register)
        return int.from_bytes(cpu.mem_read(place.start // 8, place.bits // 8), "little")

    return [recombine(it, list(map(read, it.places))) for it in program.annotations if it.kind == "output"]


def repaired(folder, source, core="ibex_secured", options=coco.BuildOptions(), **question):  # noqa: B008
    """The repair, after a proof and a comparison that do not rely on `fix`."""
    path = write(folder, "input.S", source) if isinstance(source, str) else source
    common = {"simulator": "builtin", **question}
    repair = coco.fix(path, core, options=options, **common)
    output, call = (
        write(folder, "output.S", repair.text),
        coco.BuildOptions(entry=options.entry, args=options.args),
    )
    assert coco.verify(path, core, options=options, **common).verdict == "leak"
    assert coco.verify(output, core, options=call, **common).verdict == "secure"
    old, new = load_program([path], options), load_program([output], call)
    for seed in range(3):
        values = {place.text: value for place, value in draw_places(old, {}, seed).items()}
        assert emulated(new, values) == emulated(old, values) != []
    return repair


def instructions(repair):
    lines = (" ".join(line.partition("#")[0].split()) for line in repair.text.splitlines())
    return [line for line in lines if re.match(r"[a-z]+( |$)", line)]
