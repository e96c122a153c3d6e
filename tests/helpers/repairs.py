"""Repairs a program, and checks the result with the verifier and with Unicorn."""

import re

import pytest
import unicorn
from unicorn.riscv_const import UC_RISCV_REG_X0

import coco
from coco.program.loading.load import load_program
from coco.simulation.values import draw_places, recombine
from coco.tools.repair.listing import Line

from helpers.circuits import write

EBREAK = (0x00100073).to_bytes(4, "little")
RETURN_ADDRESS = 4  # where a function finds an ebreak
STACK_TOP = 0x100F0000
REGIONS = {0: 1 << 20, 0x10000000: 1 << 20, 0xFFFFF000: 1 << 12}  # start -> size
RA, SP = 1, 2


def emulated(program, values):
    """Returns the outputs under Unicorn. `values` gives each labelled place its start, by its text."""
    cpu = _loaded_cpu(program)
    for place in draw_places(program, {}, 0):
        _write_place(cpu, place, values[place.text])
    cpu.hook_add(unicorn.UC_HOOK_INTR, lambda *_: cpu.emu_stop())
    with pytest.raises(unicorn.UcError, match="INSN_INVALID"):  # which is how Unicorn ends at an ebreak
        cpu.emu_start(program.entry, RETURN_ADDRESS + len(EBREAK), count=100_000)
    outputs = [annotation for annotation in program.annotations if annotation.kind == "output"]
    return [recombine(output, [_read_place(cpu, place) for place in output.places]) for output in outputs]


def _loaded_cpu(program):
    cpu = unicorn.Uc(unicorn.UC_ARCH_RISCV, unicorn.UC_MODE_RISCV32)
    for start, size in REGIONS.items():
        cpu.mem_map(start, size)
    for section in program.sections:
        cpu.mem_write(section.address, section.data)
    cpu.mem_write(RETURN_ADDRESS, EBREAK)
    for number, value in {RA: RETURN_ADDRESS, SP: STACK_TOP, **program.registers}.items():
        cpu.reg_write(UC_RISCV_REG_X0 + number, value)
    return cpu


def _write_place(cpu, place, value):
    if place.register:
        cpu.reg_write(UC_RISCV_REG_X0 + place.register, value)
    else:
        cpu.mem_write(place.start // 8, value.to_bytes(place.bits // 8, "little"))


def _read_place(cpu, place):
    if place.register:
        return cpu.reg_read(UC_RISCV_REG_X0 + place.register)
    return int.from_bytes(cpu.mem_read(place.start // 8, place.bits // 8), "little")


def repaired(folder, source, core="ibex_secured", options=coco.BuildOptions(), **question):  # noqa: B008
    """Returns the repair of a text or a file, after a proof and a comparison that do not rely on `fix`."""
    path = write(folder, "input.S", source) if isinstance(source, str) else source
    question = {"simulator": "builtin", **question}
    repair = coco.fix(path, core, options=options, **question)

    same_call = coco.BuildOptions(entry=options.entry, args=options.args)
    old = load_program([path], options)
    new = load_program([write(folder, "output.S", repair.text)], same_call)
    assert coco.verify(old, core, **question).verdict == "leak"
    assert coco.verify(new, core, **question).verdict == "secure"
    for seed in range(3):
        values = {place.text: value for place, value in draw_places(old, {}, seed).items()}
        expected = emulated(old, values)
        assert expected != []
        assert emulated(new, values) == expected
    return repair


def miswrite_repairs(monkeypatch, old, new):
    """Plants a fault in `fix`: it writes `new` for `old` in each line."""
    right_text = Line.text

    def wrong_text(line, numbered):
        return right_text(line, numbered).replace(old, new)

    monkeypatch.setattr(Line, "text", wrong_text)


def instructions(repair):
    """Returns the instructions of a repair, without comments and with single spaces."""
    found = []
    for line in repair.text.splitlines():
        code, _, _ = line.partition("#")
        statement = " ".join(code.split())
        if re.match(r"[a-z]+( |$)", statement):
            found.append(statement)
    return found
