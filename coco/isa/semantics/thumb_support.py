"""Says which Thumb-2 instructions can be interpreted, and why the others cannot."""

from __future__ import annotations

from itertools import product

from coco.isa.semantics.builder import UnsupportedError
from coco.isa.semantics.thumb_syntax import Syntax, name_of, syntax_of
from coco.isa.thumb_decoder import disassembled
from coco.isa.thumb_registers import NAMES, PC


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _spelled(*parts: tuple[str, ...]) -> frozenset[str]:
    """Returns every name that has one choice from each of the parts."""
    return frozenset(map("".join, product(*parts)))


_HALVES = ("b", "t")

WITHOUT_WORDS = _names("nop yield sev dbg dmb dsb isb cps")
COMPARES = _names("cmp cmn tst teq")
PARALLEL = _spelled(("s", "q", "sh", "u", "uq", "uh"), ("add8", "sub8", "add16", "sub16", "asx", "sax"))
_COMPUTATIONS = (
    _names("adc add adr and asr bic eor lsl lsr mov movt mvn orn orr ror rrx rsb sbc sub")
    | _names("bfc bfi clz rbit rev rev16 revsh sbfx ubfx mrs msr vmov")
    | _names("mul mla mls smull umull smlal umlal umaal sdiv udiv")
    | _names("pkhbt pkhtb sel qadd qsub qdadd qdsub ssat usat ssat16 usat16 usad8 usada8")
    | _spelled(("sxt", "uxt"), ("", "a"), ("b", "h", "b16"))
    | _spelled(("smul", "smla"), ("b", "t", "w"), _HALVES)
    | _spelled(("smlal",), _HALVES, _HALVES)
    | _spelled(("smuad", "smusd", "smlad", "smlsd", "smlald", "smlsld"), ("", "x"))
    | _spelled(("smmul", "smmla", "smmls"), ("", "r"))
)
_BRANCHES = _names("b bl bx blx cbz cbnz tbb tbh")
_INTEGER_LISTS = _names("ldm ldmdb stm stmdb push pop")
_SINGLE_LOADS = _spelled(("ldr",), ("", "b", "h", "sb", "sh"), ("", "t"))
_SINGLE_STORES = _spelled(("str",), ("", "b", "h"), ("", "t"))
ALIGNED = _INTEGER_LISTS | _names("ldrd strd vldr vstr vldmia vldmdb vstmia vstmdb vpush vpop")
TRANSFERS = ALIGNED | _SINGLE_LOADS | _SINGLE_STORES
SUPPORTED = WITHOUT_WORDS | COMPARES | PARALLEL | _COMPUTATIONS | _BRANCHES | TRANSFERS

_WORD_TYPES = ("", "32", "f32")
_REASONS = {
    ("ldrex", "strex", "clrex"): "the model has no monitor for exclusive accesses",
    ("pld", "pli"): "the model has no cache to fill",
    ("svc", "udf", "bkpt", "wfi", "wfe"): "the model has no exceptions and no interrupts",
    ("cdp", "ldc", "stc", "mcr", "mrc", "mrrc"): "the model has no coprocessor",
    ("v", "f"): "the model has floating-point registers only as storage, and no arithmetic on them",
}


def supported_syntax(encoding: bytes, pc: int) -> Syntax:
    """Returns the syntax of an instruction, or refuses it."""
    decoded = disassembled(encoding, pc, condition=None)
    name = "" if decoded is None else name_of(decoded)
    if name not in SUPPORTED:
        raise UnsupportedError(_reason_against(name))
    if name.startswith("v") and decoded.mnemonic.partition(".")[2] not in _WORD_TYPES:
        raise UnsupportedError("the model has only the floating-point moves of a Cortex-M4")
    syntax = syntax_of(decoded)
    if not _is_well_formed(syntax):
        raise UnsupportedError("it is no valid encoding of ARMv7E-M")
    if not _is_predictable(syntax):
        raise UnsupportedError("the architecture leaves its outcome unpredictable with these registers")
    return syntax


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
    if any(register not in NAMES for registers in syntax.roles for register in registers):
        return False  # No Cortex-M has the registers above d15.
    if name in ("bx", "blx"):
        return syntax.is_narrow and encoding[0] & 7 == 0
    if name == "cps":  # A Cortex-M has only the masks `i` and `f`.
        return syntax.is_narrow and encoding[0] & 0x0F in (1, 2, 3)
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


def _is_predictable(syntax: Syntax) -> bool:
    roles = syntax.roles
    written = roles.destinations + roles.written_back
    if len(set(written)) < len(written):
        return False
    # Only `stm` may store a base that it writes back, and only as its first word.
    stored_late = roles.stored[1:] if syntax.name == "stm" and syntax.is_narrow else roles.stored
    if any(base in stored_late for base in roles.written_back):
        return False
    if syntax.name in _INTEGER_LISTS and not syntax.is_narrow and len(roles.destinations or roles.stored) < 2:
        return False
    if PC in roles.stored or PC in roles.written_back:
        return False
    if syntax.is_narrow and syntax.name in ("add", "mov"):
        return roles.sources != [PC, PC]
    if PC in roles.destinations and syntax.name not in ("ldr", "ldm", "ldmdb", "pop"):
        return False
    return PC not in roles.sources or _may_read_pc(syntax)


def _may_read_pc(syntax: Syntax) -> bool:
    if syntax.access is None:
        return syntax.mnemonic in ("addw", "subw")
    is_list = syntax.name.startswith(("ldm", "vldm"))
    return not is_list and not syntax.access.is_store and syntax.access.index != PC
