"""The flags, which are one register with the layout of the APSR, and the conditions of IT blocks."""

from __future__ import annotations

from collections.abc import Mapping

from coco.isa import thumb_registers
from coco.isa.semantics.builder import Assignment, UnsupportedError
from coco.isa.semantics.words import REGISTERS, Word, constant

FLAGS = REGISTERS[thumb_registers.FLAGS]
# The bit of each flag.
NEGATIVE, ZERO, CARRY, OVERFLOW, SATURATED = CONDITION_FLAGS = (31, 30, 29, 28, 27)
LANE_FLAGS = (16, 17, 18, 19)  # GE, with one bit for each byte
BEFORE = {bit: FLAGS.field(bit, 1) for bit in (*CONDITION_FLAGS, *LANE_FLAGS)}
"""What each flag holds before the instruction."""

_ALWAYS = 14
_SIGNS_AGREE = ~(BEFORE[NEGATIVE] ^ BEFORE[OVERFLOW])
# The conditions with the even codes: eq, cs, mi, vs, hi, ge and gt. The next code is the opposite of each.
_CONDITIONS = (
    BEFORE[ZERO],
    BEFORE[CARRY],
    BEFORE[NEGATIVE],
    BEFORE[OVERFLOW],
    BEFORE[CARRY] & ~BEFORE[ZERO],
    _SIGNS_AGREE,
    _SIGNS_AGREE & ~BEFORE[ZERO],
)


def _packed(flags: Mapping[int, Word]) -> Word:
    """Returns the word that has these flags at their bits, and zeros elsewhere."""
    word = constant(0)
    for bit, flag in flags.items():
        word ^= flag.resized(32) << bit
    return word


def flag_assignments(flags: Mapping[int, Word]) -> list[Assignment]:
    """Returns the assignment of those flags that get a new value, if there are any."""
    changed = {bit: flag for bit, flag in flags.items() if flag is not BEFORE[bit]}
    if not changed:
        return []
    return [Assignment(FLAGS.number, _packed(changed), mask=sum(1 << bit for bit in changed))]


def block_condition(state: int) -> Word | None:
    """Returns the condition under which the instruction in this state runs, unless it always does."""
    code = state >> 4
    if state == 0 or code == _ALWAYS:
        return None
    if code > _ALWAYS:
        raise UnsupportedError("its IT block gives it no valid condition")
    condition = _CONDITIONS[code // 2]
    return ~condition if code % 2 else condition
