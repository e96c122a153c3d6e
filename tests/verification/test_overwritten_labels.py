"""Labels on memory that a run overwrites before it reads them."""

import random

import pytest
import unicorn

import coco
from coco.cpu import load_core
from coco.program.loading.load import load_program
from coco.simulation.accesses import accesses
from coco.simulation.runner import execute

from helpers.running import every_core, write_source

DATA = "\n.bss; .balign 4; k: .zero 8\n# coco: secret a = k[4] ^ k+4[4]"
UNMASK = "lw x5, 0(x8); nop; lw x6, 4(x8); nop; xor x7, x5, x6"
REFUSAL = r"overwrites k\S* before anything reads it"


def verify(folder, body, core="ibex_secured", data=DATA):
    source = write_source(folder, f"la x8, k; {body}; ebreak {data}")
    return coco.verify(source, core, simulator="builtin", model="value")


@every_core
def test_a_wipe_of_one_share_is_refused(core, tmp_path):
    with pytest.raises(coco.CocoError, match=r"`sw x0, 4\(x8\)` at \S+test.S:\d+ overwrites k\+4 before"):
        verify(tmp_path, f"sw x0, 4(x8); {UNMASK}", core.name)


@pytest.mark.parametrize(
    "body",
    [
        "sb x0, 3(x8); lw x5, 0(x8)",
        "sw x8, -4(sp); lw x9, -4(sp); sh x0, 2(x9); lbu x5, 3(x8)",
        "lw x5, 0(x8); sw x0, 4(x8); andi x5, x5, 4; add x5, x5, x8; lw x6, 0(x5)",
    ],
    ids=["a byte", "through a pointer in memory", "read at a labelled address"],
)
def test_other_wipes_are_refused(body, tmp_path):
    with pytest.raises(coco.CocoError, match=REFUSAL):
        verify(tmp_path, body)


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("lw x5, 0(x8); not x5, x5; sw x5, 0(x8); lw x6, 0(x8)", "secure"),
        ("lw x5, 0(x8); sw x0, 0(x8); sw x0, 4(x8)", "secure"),
        (f"sb x0, 0(x8); {UNMASK}", "leak"),
    ],
    ids=["update in place", "clearing at the end", "a leak in the other bytes"],
)
def test_what_keeps_its_verdict(body, verdict, tmp_path):
    assert verify(tmp_path, body).verdict == verdict


def test_start_up_code_in_c_is_refused(tmp_path):
    (tmp_path / "p.c").write_text(
        """#include <string.h>
        int k[2], y; // coco: secret a = k[4] ^ k+4[4]
        int main(void) { memset(k, 0, sizeof k); y = k[0] ^ k[1]; }"""
    )
    with pytest.raises(coco.CocoError, match=REFUSAL):
        coco.verify(tmp_path / "p.c", "ibex_secured", simulator="builtin")
    with pytest.raises(coco.CocoError, match=REFUSAL):
        coco.assess(tmp_path / "p.c", "ibex_secured", simulator="builtin")


def test_the_replay_makes_the_accesses_that_unicorn_makes(tmp_path):
    rng = random.Random(1)
    names = "add sub sll slt sltu xor srl sra or and mul mulh mulhsu mulhu div divu rem remu"
    lines = ["la x8, table"]
    for name in names.split():
        for right in (rng.getrandbits(32), -rng.randrange(1, 40), 0):
            # Each result chooses the address of a store and a load, and what is loaded that of another load.
            lines += [
                f"li x5, {rng.getrandbits(32)}; li x6, {right}; {name} x7, x5, x6",
                "srai x9, x7, 25; xor x7, x7, x9; andi x7, x7, 62; add x7, x7, x8; sh x5, 0(x7)",
                "lb x9, 1(x7); srli x9, x9, 26; add x9, x9, x8; lbu x9, 0(x9)",
            ]
    program = load_program([write_source(tmp_path, "\n".join(lines) + "\nebreak\n.data; table: .zero 64")])
    execution = execute(program, load_core("ibex_secured"), simulator="builtin")

    machine, expected = unicorn.Uc(unicorn.UC_ARCH_RISCV, unicorn.UC_MODE_RISCV32), []
    for section in program.sections:
        machine.mem_map(section.address & ~0xFFFF, 0x10000)
        machine.mem_write(section.address, section.data)

    def note(_machine, kind, address, size, _value, _data):
        expected.append((kind == unicorn.UC_MEM_WRITE, range(address, address + size)))

    machine.hook_add(unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE, note)
    machine.emu_start(program.entry, int(execution.retired[-1]) + 4)
    assert len(expected) == 162
    assert [(access.is_store, access.addresses) for access in accesses(execution)] == expected
