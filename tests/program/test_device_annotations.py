"""`device` and `random from ADDRESS` declare words without memory, and are refused where they clash."""

import pytest

from coco.program.loading.load import load_program
from coco.program.model import BuildOptions
from coco.support.errors import CocoError

from helpers.running import assemble

FIRMWARE = """
#define RNG_BASE 0x50060800UL
#define RNG_SR (RNG_BASE + 0x04U)
#define RNG_DR (RNG_BASE + 0x08U)
#define READY (1U)
// coco: device RNG_SR = READY
// coco: random from RNG_DR
int main(void) { return *(volatile int *)RNG_DR; }
"""


def words(program):
    return {device.address: device.value for device in program.devices}


def test_macros_of_c_name_addresses_and_values(tmp_path):
    (tmp_path / "p.c").write_text(FIRMWARE)
    program = load_program([tmp_path / "p.c"])
    assert words(program) == {0x50060804: 1, 0x50060808: None}
    assert program.random_sources == ()


def test_a_labels_file_may_name_absolute_symbols_and_repeat_the_source(tmp_path):
    (tmp_path / "p.s").write_text(".equ TRNG, 0x40000000\n# coco: random from 0x40000000\n_start: ebreak\n")
    (tmp_path / "labels.txt").write_text("random from TRNG\ndevice TRNG+4 = 0xffffffff\n")
    program = load_program([tmp_path / "p.s"], BuildOptions(labels=tmp_path / "labels.txt"))
    assert words(program) == {0x40000000: None, 0x40000004: 0xFFFFFFFF}


@pytest.mark.parametrize(
    ("annotation", "cause"),
    [
        ("device 0x40000000", "expected 'device ADDRESS = VALUE'"),
        ("device 0x40000002 = 1", "0x40000002 is not a multiple of 4; name the whole word, at 0x40000000"),
        ("device 0x40000000 = 0x100000000", "'0x100000000' does not fit in 32 bits"),
        ("device other = 1", "'other' lies in .data; expected a number or an absolute symbol"),
        ("random from 0x40000000 mod 3329", "takes neither 'mod' nor 'as'"),
        ("random from 0x50000000", "0x50000000 is already declared as `device 0x50000000 = 0x1`, by "),
        ("device 0x50000000 = 2", "0x50000000 is already declared as `device 0x50000000 = 0x1`, by "),
        ("device coco_rng = 1", "0xfffff800 is the address of coco_rng"),
        ("random from 0x80", "0x80 overlaps the section .text"),
        ("random from 0x10000000", "0x10000000 overlaps the labelled pool[4]"),
        ("device 0x10000004 = 1", "0x10000004 overlaps the section .data"),
    ],
)
def test_a_device_that_clashes_is_refused_at_its_line(annotation, cause, tmp_path):
    source = (
        f"lw x5, %lo(coco_rng)(x0)\n# coco: device 0x50000000 = 1\n# coco: {annotation}\nebreak\n"
        "# coco: random pool[4]\n.data\npool: .word 0\nother: .byte 0"
    )
    with pytest.raises(CocoError, match=r"test\.S:3: ") as error:
        assemble(tmp_path, source)
    assert cause in str(error.value)
