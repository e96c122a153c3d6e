"""Assembly for Cortex-M as GNU's assembler takes it, and its annotations."""

import pytest

import coco
from coco.isa.instruction import Flow

from helpers.thumb_builds import instructions, load, refusal, written

# What arm-none-eabi-as 2.40 makes of each statement: the instruction, and its size.
GNU_SPELLINGS = {
    "mul.w r0, r1, r2": ("mul r0, r1, r2", 4),
    "ubfx.w r0, r1, #2, #3": ("ubfx r0, r1, #2, #3", 4),
    "sadd16.w r0, r1, r2": ("sadd16 r0, r1, r2", 4),
    "vmov.w s1, state": ("vmov s1, r4", 4),
    "vpush.w {s16}": ("vpush {s16}", 4),
    "neg.w r0, r1": ("rsb r0, r1, #0", 4),
    "add.w r0, #4": ("add r0, r0, #4", 4),
    "subs.w r0, r1": ("subs r0, r0, r1", 4),
    "add.w r0, r1, #0x123": ("addw r0, r1, #0x123", 4),
    "mov.w r0, #0x123": ("movw r0, #0x123", 4),
    "mov.w r0, r1": ("mov r0, r1", 4),
    "eor r0, r1, r2, ror 32-SIZE": ("eor r0, r1, r2, ror #28", 4),
    "lsl r0, r1, r2": ("lsl r0, r1, r2", 4),
    "ror r0, r1, #0": ("mov r0, r1", 4),
    "bfi r0, r1, 2, 3": ("bfi r0, r1, #2, #3", 4),
    "str.w r0, [r1, #-4]": ("str r0, [r1, #-0x4]", 4),
    "ldr r0, [r1, SIZE]": ("ldr r0, [r1, #4]", 2),
    "ldr r0, [r1, state]": ("ldr r0, [r1, r4]", 2),
    "ldr r0, [r1], -2*SIZE": ("ldr r0, [r1], #-8", 4),
    "shifted 3": ("eor r0, r1, r2, lsl #3", 4),
    "shifted #3": ("eor r0, r1, r2, lsl #3", 4),
    "SHIFTED SIZE,": ("eor r0, r1, r2, lsl #4", 4),
}
HEAD = r"""state .req r4
.equ SIZE, 4
.macro shifted by
  eor r0, r1, r2, lsl \by
.endm
.func _start
_start:
"""


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def labels_of(program):
    return {
        label.name: [(place.register, place.start, place.bits) for place in label.places]
        for label in program.annotations
    }


@pytest.mark.parametrize("name", ["p.s", "p.S"])
def test_spellings_that_only_gnu_takes(name):
    found = instructions(load({name: HEAD + "\n".join([*GNU_SPELLINGS, "bkpt", ".endfunc"])}))
    assert [(instruction.text, instruction.size) for instruction in found] == list(GNU_SPELLINGS.values())
    first_line = HEAD.count("\n") + 1
    assert [instruction.line for instruction in found] == list(range(first_line, first_line + len(found)))


def test_those_spellings_in_inline_assembly():
    source = r"""void _start(void) {
        register int a asm("r0"), b asm("r1");
        asm volatile("mul.w %0, %0, %1\n\t" "eor %0, %0, %1, ror 8 @ a; b\n"
                     "eor %0, %0, %1, lsl %2; orr %0, %0, %1, lsl " "#2\n bkpt" : "+r"(a) : "r"(b), "I"(3));
    }"""
    assert [instruction.text for instruction in instructions(load({"p.c": source}))] == [
        *("mul r0, r0, r1", "eor r0, r0, r1, ror #8", "eor r0, r0, r1, lsl #3", "orr r0, r0, r1, lsl #2")
    ]


@pytest.mark.parametrize("name", ["p.s", "p.S"])
def test_each_style_of_comment_holds_annotations(name):
    source = r"""# coco: secret a = r0 ^ R1
        @ coco: secret b = ip[7:0] ^ sb[15:8]   @ don't mind this
        .macro count
        .Lturn\@: movs r2, #1                   // coco: random fp
        .endm
        _start: count                           /* coco: public p = s31 */
        adds r2, #2; # coco: random sl
        bkpt                                    @@ coco: random lr
    """
    program = load({name: source})
    assert [instruction.text for instruction in instructions(program)] == ["movs r2, #1", "adds r2, #2"]
    assert labels_of(program) == {
        "a": [(0, 0, 32), (1, 0, 32)],
        "b": [(12, 0, 8), (9, 8, 8)],
        "fp": [(11, 0, 32)],
        "p": [(63, 0, 32)],
        "sl": [(10, 0, 32)],
        "lr": [(14, 0, 32)],
    }


def test_a_labels_file_takes_both_comment_marks(tmp_path):
    (tmp_path / "labels").write_text("random r0 @ one\n@ coco: random r1\n# random r2\n@ random r3\n")
    assert list(labels_of(load({"p.s": "_start: bkpt"}, labels="labels"))) == ["r0", "r1"]


def test_a_symbol_may_have_the_name_of_a_register():
    data = "_start: bkpt\n.data\ns0: .word 0\na1: .word 0\n.size a1, 4\n"
    assert labels_of(load({"p.s": data + "@ coco: secret k = s0[4] ^ s0[31:0] ^ a1"})) == {
        "k": [(None, 8 * 0x10000000, 32), (32, 0, 32), (None, 8 * 0x10000004, 32)]
    }
    assert "'s0' is a register and a symbol" in refusal({"p.s": data + "@ coco: random s0"})


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("@ coco: random pc", "pc is no general register"),
        ("@ coco: random apsr", "apsr is no general register"),
        ("@ coco: random r0, r0[3:0]", "r0[3:0] is labelled twice"),
        ("@ coco secret a = r0 ^ r1", "looks like an annotation"),
        ("bx lr @ coco: stop", "nothing runs on from 'bx' to this stop"),
        ("pop {r4, pc} @ coco: stop", "nothing runs on from 'pop' to this stop"),
        ("#define A @ coco: random r0", "cannot stand in a preprocessor directive"),
        ("eor r0, r1, #0x123", "p.S:2: invalid instruction: invalid operand"),
    ],
)
def test_mistakes(line, cause):
    assert cause in refusal({"p.S": f"_start: nop\n{line}\nbkpt"})


def test_an_annotation_leaves_thumb_func_to_its_label():
    source = "_start: bkpt\n.thumb_func\n@ coco: start\nf: bx lr\n.data\npointer: .word f"
    program = load({"p.s": source})
    address = program.symbols["f"].address
    assert (address, program.starts[0].address) == (program.entry + 2, address)
    assert program.sections[-1].data == (address + 1).to_bytes(4, "little")


def test_an_it_block_gives_its_conditions():
    # The word in front, and the second half of the last load, look like an IT instruction.
    source = """.word 0xbf08bf08
        _start: itete lo
        addlo r0, r1, r2
        eorhs r0, r1, r2, lsl #1
        ldrlo.w r0, [r1]
        bxhs lr
        adds r0, r1, r2
        ldr.w r11, [r0, #0xf08]
        adds r0, r1, r2
        bkpt"""
    found = instructions(load({"p.s": source}))
    assert [instruction.condition for instruction in found] == [
        None,
        "lo",
        "hs",
        "lo",
        "hs",
        None,
        None,
        None,
    ]
    assert [instruction.text for instruction in found] == [
        line.replace(".w", "").removeprefix("_start: ") for line in map(str.strip, source.split("\n")[1:-1])
    ]
    assert (found[1].reads, found[1].writes, found[5].writes) == ((1, 2, 16), (0,), (0, 16))
    assert found[4].flow is Flow.RETURN


def test_a_file_in_the_old_syntax_gets_a_warning(caplog):
    load({"p.s": ".syntax unified\n.thumb\n_start: bkpt"})
    assert not caplog.messages
    load({"p.s": ".thumb\n_start: add r0, r1, r2"})
    assert caplog.messages[0].startswith("p.s: coco assumes `.syntax unified`")


def test_directives_and_literal_pools():
    source = """.fpu fpv4-sp-d16
        .arch armv7e-m
        .force_thumb
        @ coco: output y = r0
        _start: ldr r0, =0x12345678
        ldr r1, =#table
        ldr r1, [r1]
        ldr r2, table+4
        ldr r3, table+8
        b 1f
        .ltorg
        table: .word 0x100, 0x20, 3
        1: add r0, r1; add r0, r2; add r0, r3
        vmov s0, r0
        bkpt"""
    assert coco.run(written({"p.s": source}), "thumb2").outputs == {"y": f"{0x12345678 + 0x123:08x}"}


def test_the_processor_limits_the_instructions():
    files = {"p.s": "_start: uadd8 r0, r1, r2\nbkpt"}
    assert "p.s:1: instruction requires: dsp" in refusal(files, cflags=["-mcpu=cortex-m3"])
    assert "p.s:1: instruction requires: dsp" in refusal(files, cflags=["-march=armv7-m"])
