"""The semantics of both instruction sets against Unicorn, and what they refuse."""

import pytest

from coco import CocoError
from coco.isa.semantics.builder import Action, UnsupportedError, build_effect
from coco.isa.semantics.effect import Operator, Step
from coco.isa.semantics.lifting import semantics_of
from coco.isa.semantics.words import REGISTERS

from emulated.agreement import disagreements
from emulated.sequences import draw_sequence

IN_BLOCK = 0x04  # the state of the first of two instructions after `itt eq`


def thumb(halfwords):
    return b"".join(int(halfword, 16).to_bytes(2, "little") for halfword in halfwords.split())


@pytest.mark.parametrize("architecture", ["rv32", "thumb2"])
def test_random_sequences_agree_with_unicorn(architecture):
    for seed in range(300):
        sequence = draw_sequence(architecture, seed)
        assert list(disagreements(sequence, seed)) == [], sequence.listing()


def test_a_table_branch_goes_on_from_its_own_address():
    effects = [semantics_of("thumb2").effect(thumb("e8d1 f000"), pc, 0) for pc in (0x100, 0x200)]
    for effect, base in zip(effects, (0x104, 0x204), strict=True):
        assert (Operator.CONSTANT, 32, base, 0, 0) in effect.operations


@pytest.mark.parametrize("halfwords", ["bf00", "f3af 8000", "bf10", "f3bf 8f5f", "b672"])
def test_hints_barriers_and_interrupt_masks_have_no_words(halfwords):
    effect = semantics_of("thumb2").effect(thumb(halfwords), 0x100, 0)
    assert (effect.operations, effect.steps) == ((), (Step(0),))


def test_a_register_that_is_read_must_be_an_operand():
    hidden_read = Action(operands=[REGISTERS[1]], results=[REGISTERS[1] ^ REGISTERS[2]])
    with pytest.raises(UnsupportedError, match="register 2, which is not an operand"):
        build_effect(4, [hidden_read])


@pytest.mark.parametrize(
    ("word", "message"),
    [
        (0xB00022F3, "`csrrs x5, 0xb00, x0` .* no control and status registers"),
        (0x00000073, "`ecall` .* no traps"),
        (0x10500073, "`wfi` .* no interrupts"),
        (0x2062A2B3, "`.insn 0x2062a2b3` .* no instruction of RV32IMC, Zbb or Zbkb"),
    ],
)
def test_rv32_refuses_by_name(word, message):
    with pytest.raises(CocoError, match=message):
        semantics_of("rv32").effect(word.to_bytes(4, "little"), 0x100, 0)


@pytest.mark.parametrize(
    ("halfwords", "state", "message"),
    [
        ("ee30 0a20", 0, "`vadd.f32 s0, s0, s1` .* only as storage"),
        ("e851 0f00", 0, r"`ldrex r0, \[r1\]` .* exclusive accesses"),
        ("f3ef 8010", 0, "`mrs r0, primask` .* no special register but the APSR"),
        ("df01", 0, "`svc #1` .* no exceptions"),
        ("f850 0b04", 0, r"`ldr r0, \[r0\], #4` .* unpredictable"),
        ("ec92 0bee", 0, "`vldmia r2, .* not valid"),
        ("b665", 0, "`cpsie af` .* no valid encoding"),
        ("ffff ffff", 0, "`.inst 0xffffffff` .* no instruction of ARMv7E-M"),
        ("b108", IN_BLOCK, "`cbz r0, .* not allow it in an IT block"),
        ("4770", IN_BLOCK, "`bx lr` .* only the last instruction of an IT block may branch"),
    ],
)
def test_thumb2_refuses_by_name(halfwords, state, message):
    with pytest.raises(CocoError, match=message):
        semantics_of("thumb2").effect(thumb(halfwords), 0x100, state)


def test_thumb2_refuses_a_switch_to_the_arm_state():
    with pytest.raises(CocoError, match="the jump to 0x100 switches to the ARM state"):
        semantics_of("thumb2").effect(thumb("bf00"), 0x101, 0)
