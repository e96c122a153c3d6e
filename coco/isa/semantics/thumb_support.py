"""Which instructions can be interpreted, and the role that each of their registers has."""

from __future__ import annotations

from itertools import product
from typing import NamedTuple

from coco.isa.semantics.builder import UnsupportedError
from coco.isa.semantics.thumb_syntax import Syntax
from coco.isa.thumb_registers import LR, PC, SP


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _spelled(*parts: tuple[str, ...]) -> frozenset[str]:
    """Returns every name that has one choice from each of the parts."""
    return frozenset(map("".join, product(*parts)))


_HALVES = ("b", "t")
_EXCHANGED = ("", "x")

WITHOUT_WORDS = _names("nop yield sev dbg dmb dsb isb cps")
COMPARES = _names("cmp cmn tst teq")
PARALLEL = _spelled(("s", "q", "sh", "u", "uq", "uh"), ("add8", "sub8", "add16", "sub16", "asx", "sax"))
_BRANCHES = _names("b bl bx blx cbz cbnz tbb tbh")
# With only two operands, the first one of these is read as well as written.
_BINARY = _names("adc add and asr bic eor lsl lsr orn orr ror rsb sbc sub mul")
_ONE_RESULT = (
    _BINARY
    | PARALLEL
    | _names("adr mov mvn rrx clz rbit rev rev16 revsh sbfx ubfx mla mls sdiv udiv mrs pkhbt pkhtb sel")
    | _names("qadd qsub qdadd qdsub ssat usat ssat16 usat16 usad8 usada8")
    | _spelled(("sxt", "uxt"), ("", "a"), ("b", "h", "b16"))
    | _spelled(("smul", "smla"), ("b", "t", "w"), _HALVES)
    | _spelled(("smuad", "smusd", "smlad", "smlsd"), _EXCHANGED)
    | _spelled(("smmul", "smmla", "smmls"), ("", "r"))
)
_INSERTING = _names("movt bfi bfc")
_TWO_RESULTS = _names("smull umull")
_ACCUMULATING = (
    _names("smlal umlal umaal")
    | _spelled(("smlal",), _HALVES, _HALVES)
    | _spelled(("smlald", "smlsld"), _EXCHANGED)
)
_BLOCKS = _names("ldm ldmdb stm stmdb vldmia vldmdb vstmia vstmdb")
_STACK = _names("push pop vpush vpop")
_INTEGER_LISTS = _names("ldm ldmdb stm stmdb push pop")
_SINGLE_LOADS = _spelled(("ldr",), ("", "b", "h", "sb", "sh"), ("", "t"))
_SINGLE_STORES = _spelled(("str",), ("", "b", "h"), ("", "t"))
LOADS = _SINGLE_LOADS | _names("ldrd ldm ldmdb pop vldr vldmia vldmdb vpop")
STORES = _SINGLE_STORES | _names("strd stm stmdb push vstr vstmia vstmdb vpush")
ALIGNED = (LOADS | STORES) - _SINGLE_LOADS - _SINGLE_STORES
_OTHERS = _ONE_RESULT | _INSERTING | _TWO_RESULTS | _ACCUMULATING | _names("vmov msr")
SUPPORTED = WITHOUT_WORDS | COMPARES | _BRANCHES | LOADS | STORES | _OTHERS

_WORD_TYPES = ("", "32", "f32")
_REASONS = {
    ("ldrex", "strex", "clrex"): "the model has no monitor for exclusive accesses",
    ("pld", "pli"): "the model has no cache to fill",
    ("svc", "udf", "bkpt", "wfi", "wfe"): "the model has no exceptions and no interrupts",
    ("cdp", "ldc", "stc", "mcr", "mrc", "mrrc"): "the model has no coprocessor",
    ("v", "f"): "the model has floating-point registers only as storage, and no arithmetic on them",
}


class Roles(NamedTuple):
    """The roles sort an instruction's registers, each kind in the order in which they are written."""

    sources: list[int]  # of a load or a store, only those of the address
    destinations: list[int]  # without a base that is written back
    stored: list[int]
    written_back: list[int]


def roles_of(syntax: Syntax) -> Roles:
    """Returns the roles of an instruction's registers. It refuses an instruction that is not supported."""
    if syntax.name not in SUPPORTED:
        raise UnsupportedError(_reason_against(syntax.name))
    if syntax.name.startswith("v") and syntax.mnemonic.partition(".")[2] not in _WORD_TYPES:
        raise UnsupportedError("the model has only the floating-point moves of a Cortex-M4")
    if not _is_well_formed(syntax):
        raise UnsupportedError("it is no valid encoding of ARMv7E-M")
    roles = _transfer_roles(syntax) if syntax.name in LOADS | STORES else _computing_roles(syntax)
    if not _is_predictable(syntax, roles):
        raise UnsupportedError("the architecture leaves its outcome unpredictable with these registers")
    return roles


def check_place_in_block(syntax: Syntax, jumps: bool, is_last: bool) -> None:
    """Refuses an instruction that may not stand at its place in an IT block."""
    is_narrow_movs = syntax.is_narrow and syntax.mnemonic == "movs" and not syntax.immediates
    if syntax.is_conditional or syntax.name in ("cbz", "cbnz", "cps") or is_narrow_movs:
        raise UnsupportedError("the architecture does not allow it in an IT block")
    if jumps and not is_last:
        raise UnsupportedError("only the last instruction of an IT block may branch")


def _reason_against(name: str) -> str:
    for prefixes, reason in _REASONS.items():
        if name.startswith(prefixes):
            return reason
    return "it is no instruction of ARMv7E-M"


def _is_well_formed(syntax: Syntax) -> bool:
    """Says whether an encoding is free of the faults that both capstone and SLEIGH let pass."""
    name, encoding = syntax.name, syntax.encoding
    if name in ("bx", "blx"):
        return syntax.is_narrow and encoding[0] & 7 == 0
    if syntax.is_narrow:
        return True
    if name in ("bfi", "bfc", "sbfx", "ubfx") and sum(syntax.immediates) > 32:
        return False
    if name in ("bfi", "bfc") and encoding[2] & 31 < (encoding[3] >> 4 & 7) * 4 + (encoding[2] >> 6):
        return False  # The highest bit lies below the lowest.
    if name in ("bfi", "bfc", "sbfx", "ubfx"):
        return encoding[1] & 0x04 == 0 and encoding[2] & 0x20 == 0
    if name in ("clz", "rbit", "rev", "rev16", "revsh"):
        return encoding[0] & 15 == encoding[2] & 15  # Both fields name the source.
    if name.startswith(("sxt", "uxt")):
        return encoding[2] & 0x40 == 0
    return True


def _transfer_roles(syntax: Syntax) -> Roles:
    address, data = syntax.address_registers, syntax.registers
    if syntax.name in _STACK:
        address = [SP]
    elif syntax.name in _BLOCKS:
        address, data = data[:1], data[1:]
    written_back = address[:1] if syntax.writes_back or syntax.name in _STACK else []
    if syntax.name in LOADS:
        return Roles(address, data, [], written_back)
    return Roles(address, [], data, written_back)


def _computing_roles(syntax: Syntax) -> Roles:
    name, registers = syntax.name, syntax.registers
    if name in ("bl", "blx"):
        return Roles(registers, [LR], [], [])
    count = _destination_count(syntax)
    is_short_form = name in _BINARY and len(registers) + len(syntax.immediates) == 2
    reads_destinations = is_short_form or name in _INSERTING or name in _ACCUMULATING
    sources = registers if reads_destinations else registers[count:]
    return Roles(sources + syntax.address_registers, registers[:count], [], [])


def _destination_count(syntax: Syntax) -> int:
    if syntax.name == "vmov":
        has_constant = syntax.encoding[1] == 0xEE and syntax.encoding[2] & 0xF0 == 0
        return len(syntax.registers) if has_constant else len(syntax.registers) // 2
    if syntax.name in _TWO_RESULTS or syntax.name in _ACCUMULATING:
        return 2
    if syntax.name in _ONE_RESULT or syntax.name in _INSERTING:
        return 1
    return 0


def _is_predictable(syntax: Syntax, roles: Roles) -> bool:
    written = roles.destinations + roles.written_back
    if len(set(written)) < len(written):
        return False
    # Only `stm` may store a base that it writes back, and only as its first word.
    stored_late = roles.stored[1:] if syntax.name == "stm" and syntax.is_narrow else roles.stored
    if any(base in stored_late for base in roles.written_back):
        return False
    if syntax.name in _INTEGER_LISTS and not syntax.is_narrow and len(roles.destinations or roles.stored) < 2:
        return False
    if PC in roles.stored or PC in roles.written_back or PC in syntax.address_registers[1:]:
        return False
    if syntax.is_narrow and syntax.name in ("add", "mov"):
        return roles.sources != [PC, PC]
    if PC in roles.destinations and syntax.name not in ("ldr", "ldm", "ldmdb", "pop"):
        return False
    return PC not in roles.sources or _may_read_pc(syntax)


def _may_read_pc(syntax: Syntax) -> bool:
    if PC in syntax.address_registers:
        return syntax.name not in STORES
    return syntax.mnemonic in ("addw", "subw")
