"""Mends the faults and the gaps of the SLEIGH specification. The tests against Unicorn show each of them."""

from __future__ import annotations

from collections.abc import Callable

from coco.isa.semantics import thumb_dsp
from coco.isa.semantics import thumb_flags as flags
from coco.isa.semantics.arithmetic import signed_quotient
from coco.isa.semantics.builder import Access, UnsupportedError
from coco.isa.semantics.thumb_pcode import Outcome, Sleigh
from coco.isa.semantics.thumb_shifter import shifted_out
from coco.isa.semantics.thumb_syntax import Roles, Syntax
from coco.isa.semantics.words import REGISTERS, Word, choose, constant, loaded
from coco.isa.thumb_registers import PC

_LOGICAL = ("and", "bic", "eor", "mov", "mvn", "orn", "orr", "teq", "tst")


def corrected_outcome(sleigh: Sleigh, syntax: Syntax) -> Outcome:
    """Returns what an instruction computes, with its accesses in the order of their addresses."""
    roles = syntax.roles
    if syntax.name in _REPLACEMENTS:
        return _REPLACEMENTS[syntax.name](syntax)
    if syntax.mnemonic == "vmov.32":
        return _move_of_lane(roles)
    if syntax.name == "lsr" and syntax.immediates == [32] and not syntax.is_narrow:
        return _shift_by_whole_word(roles, syntax.sets_flags)
    if syntax.name in ("ldrsb", "ldrsh") and roles.sources == [PC]:
        return _signed_literal(syntax)
    if syntax.name == "ldrd" and roles.sources == [PC]:
        return _words_at_displacement(syntax)
    outcome = sleigh.outcome(syntax.encoding, syntax.pc)
    if syntax.name in ("push", "stmdb", "ldmdb"):
        outcome.accesses.reverse()
    if syntax.name in _LOGICAL and syntax.sets_flags:
        _set_carry_of_shifter(syntax, outcome)
    return outcome


def _set_carry_of_shifter(syntax: Syntax, outcome: Outcome) -> None:
    """SLEIGH often drops the carry that a shifted register or a rotated constant gives."""
    carry = flags.BEFORE[flags.CARRY]
    if syntax.shift is not None:
        carry = shifted_out(syntax.shift)
    elif syntax.immediates and _is_rotated(syntax.immediates[0] % (1 << 32)):
        carry = constant(syntax.immediates[0]).sign
    outcome.flags[flags.CARRY] = carry


def _is_rotated(number: int) -> bool:
    """Says whether a constant is encoded as a rotated byte, and not as a byte or its repetition."""
    low, second = number & 0xFF, number & 0xFF00
    return number not in (low, low * 0x00010001, second * 0x00010001, low * 0x01010101)


def _division(syntax: Syntax) -> Outcome:
    """SLEIGH leaves a division by zero undefined. It gives zero, unless the program asks for a trap."""
    left, right = map(syntax.read, syntax.roles.sources)
    quotient = signed_quotient(left, right) if syntax.name == "sdiv" else left.divided_by(right)
    return Outcome({syntax.roles.destinations[0]: choose(right.equals(0), constant(0), quotient)})


def _move_of_lane(roles: Roles) -> Outcome:
    """SLEIGH moves only 16 bits into one half of a `d` register."""
    return Outcome({roles.destinations[0]: REGISTERS[roles.sources[0]]})


def _shift_by_whole_word(roles: Roles, sets_flags: bool) -> Outcome:
    """SLEIGH takes the 32-bit form of `lsr #32` for a shift by zero."""
    outcome = Outcome({roles.destinations[0]: constant(0)})
    if sets_flags:
        carry = REGISTERS[roles.sources[0]].sign
        outcome.flags = {flags.NEGATIVE: constant(0, 1), flags.ZERO: constant(1, 1), flags.CARRY: carry}
    return outcome


def _signed_literal(syntax: Syntax) -> Outcome:
    """SLEIGH takes a signed literal for the address of the value."""
    address = _displaced_base(syntax)
    data = loaded(address, 1 if syntax.name == "ldrsb" else 2)
    access = Access(address, data, is_store=False)
    return Outcome({syntax.roles.destinations[0]: data.sign_extended(32)}, accesses=[access])


def _words_at_displacement(syntax: Syntax) -> Outcome:
    """SLEIGH moves a `d` register in one piece, and loads a pair of literals from the wrong address."""
    return _consecutive_words(_displaced_base(syntax), syntax.roles)


def _floating_list(syntax: Syntax) -> Outcome:
    """SLEIGH stores a list of floating-point registers in the wrong order, and crashes on invalid lists."""
    if len(syntax.roles.destinations or syntax.roles.stored) != syntax.encoding[2]:
        raise UnsupportedError("its list of registers is not valid")
    return _listed_words(syntax)


def _listed_words(syntax: Syntax) -> Outcome:
    """SLEIGH takes `stm sp!` for a `push`, and does not write back a base that `stm` stores too."""
    roles = syntax.roles
    word_count = len(roles.destinations or roles.stored)
    base = REGISTERS[roles.sources[0]]
    goes_down = syntax.name in ("vpush", "vldmdb", "vstmdb")
    end = base - 4 * word_count if goes_down else base + 4 * word_count
    outcome = _consecutive_words(end if goes_down else base, roles)
    outcome.registers |= dict.fromkeys(roles.written_back, end)
    return outcome


def _displaced_base(syntax: Syntax) -> Word:
    access = syntax.access
    assert access is not None
    base = constant(syntax.pc) if access.base == PC else REGISTERS[access.base]
    return base + access.offset


def _consecutive_words(lowest: Word, roles: Roles) -> Outcome:
    outcome = Outcome()
    for index, register in enumerate(roles.destinations or roles.stored):
        address = lowest + 4 * index
        if roles.stored:
            outcome.accesses.append(Access(address, REGISTERS[register], is_store=True))
        else:
            outcome.registers[register] = loaded(address, 4)
            outcome.accesses.append(Access(address, outcome.registers[register], is_store=False))
    return outcome


def _read_of_status(syntax: Syntax) -> Outcome:
    """SLEIGH's `mrs` leaves out the GE flags."""
    _check_is_apsr(syntax, fixed_bits=0x8000F3EF, free_bits=0x0F030000)
    return Outcome({syntax.roles.destinations[0]: flags.FLAGS & sum(1 << bit for bit in flags.BEFORE)})


def _write_of_status(syntax: Syntax) -> Outcome:
    """SLEIGH's `msr` never clears a flag, and leaves out the GE flags."""
    _check_is_apsr(syntax, fixed_bits=0x8000F380, free_bits=0x0C03000F)
    bits: list[int] = []
    if syntax.encoding[3] & 8:
        bits += flags.CONDITION_FLAGS
    if syntax.encoding[3] & 4:
        bits += flags.LANE_FLAGS
    if not bits:
        raise UnsupportedError("it names no flags")
    source = REGISTERS[syntax.roles.sources[0]]
    return Outcome(flags={bit: source.field(bit, 1) for bit in bits})


def _check_is_apsr(syntax: Syntax, fixed_bits: int, free_bits: int) -> None:
    if int.from_bytes(syntax.encoding, "little") & ~free_bits != fixed_bits:
        raise UnsupportedError("the model has no special register but the APSR")


_REPLACEMENTS: dict[str, Callable[[Syntax], Outcome]] = {
    **dict.fromkeys(("sdiv", "udiv"), _division),
    **dict.fromkeys(("vpush", "vpop", "vldmia", "vldmdb", "vstmia", "vstmdb"), _floating_list),
    **dict.fromkeys(("vldr", "vstr"), _words_at_displacement),
    "stm": _listed_words,
    "mrs": _read_of_status,
    "msr": _write_of_status,
    **thumb_dsp.REPLACEMENTS,
}
