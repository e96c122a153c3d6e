"""The DSP instructions whose p-code is wrong, hides their bounds, or calls undefined operations."""

from __future__ import annotations

from collections.abc import Callable

from coco.isa.semantics import thumb_flags as flags
from coco.isa.semantics.arithmetic import joined, lanes, magnitude, saturated
from coco.isa.semantics.thumb_pcode import Outcome
from coco.isa.semantics.thumb_shifter import last_operand
from coco.isa.semantics.thumb_support import PARALLEL
from coco.isa.semantics.thumb_syntax import Roles, Syntax
from coco.isa.semantics.words import Word, constant


def _sticking(roles: Roles, result: Word, *overflows: Word) -> Outcome:
    """Returns the outcome of an instruction that sets Q on any of the overflows, and never clears it."""
    flag = flags.BEFORE[flags.SATURATED]
    for overflow in overflows:
        flag |= overflow
    return Outcome({roles.destinations[0]: result}, {flags.SATURATED: flag})


def _saturation(syntax: Syntax) -> Outcome:
    parts = lanes(last_operand(syntax), 16 if syntax.name.endswith("16") else 32)
    is_signed = syntax.name.startswith("s")
    results, overflows = zip(
        *(saturated(part, syntax.immediates[0], is_signed) for part in parts), strict=True
    )
    return _sticking(syntax.roles, joined(results), *overflows)


def _saturating_sum(syntax: Syntax) -> Outcome:
    left, right = (syntax.read(register).sign_extended(33) for register in syntax.roles.sources)
    doubling_overflows = constant(0, 1)
    if syntax.name.startswith("qd"):
        right, doubling_overflows = saturated(right << 1, 32, is_signed=True)
    exact = left + right if syntax.name.endswith("add") else left - right
    result, overflows = saturated(exact, 32, is_signed=True)
    return _sticking(syntax.roles, result.resized(32), doubling_overflows, overflows)


def _accumulated(syntax: Syntax, *products: Word) -> Outcome:
    """Returns the sum of some products and any addend. SLEIGH misses the overflow of -32768² + -32768².

    The overflow is a comparison, so that the kernel's bounds can show where there is none.
    """
    exact = constant(0, 34)
    for term in (*products, *map(syntax.read, syntax.roles.sources[2:])):
        exact += term.sign_extended(34)
    fits = (exact + (1 << 31)).is_below(1 << 32)
    return _sticking(syntax.roles, exact.resized(32), ~fits)


def _halves(syntax: Syntax, source: int) -> dict[str, Word]:
    """Returns the signed halves of a source, by the letter that a mnemonic has for each."""
    bottom, top = lanes(syntax.read(syntax.roles.sources[source]), 16)
    return {"b": bottom.sign_extended(32), "t": top.sign_extended(32)}


def _product_of_halves(syntax: Syntax) -> Outcome:
    left_letter, right_letter = syntax.name[-2], syntax.name[-1]
    return _accumulated(syntax, _halves(syntax, 0)[left_letter] * _halves(syntax, 1)[right_letter])


def _product_of_word_and_half(syntax: Syntax) -> Outcome:
    word = syntax.read(syntax.roles.sources[0]).sign_extended(48)
    half = _halves(syntax, 1)[syntax.name[-1]].sign_extended(48)
    return _accumulated(syntax, (word * half).field(16, 32))


def _dual_products(syntax: Syntax) -> Outcome:
    left, right = _halves(syntax, 0), _halves(syntax, 1)
    with_bottom, with_top = ("t", "b") if syntax.name.endswith("x") else ("b", "t")
    bottom_product, top_product = left["b"] * right[with_bottom], left["t"] * right[with_top]
    subtracts = syntax.name.startswith("smlsd")
    return _accumulated(syntax, bottom_product, -top_product if subtracts else top_product)


def _exact_lanes(operation: str, left: Word, right: Word, is_signed: bool) -> list[Word]:
    """Returns the sums or differences of the lanes, as signed words that have two more bits."""
    bits = 8 if operation.endswith("8") else 16
    widened = Word.sign_extended if is_signed else Word.resized
    lefts = [widened(lane, bits + 2) for lane in lanes(left, bits)]
    rights = [widened(lane, bits + 2) for lane in lanes(right, bits)]
    if operation == "asx":
        return [lefts[0] - rights[1], lefts[1] + rights[0]]
    if operation == "sax":
        return [lefts[0] + rights[1], lefts[1] - rights[0]]
    combined = Word.__add__ if operation.startswith("add") else Word.__sub__
    return list(map(combined, lefts, rights))


def _saturating_parallel(syntax: Syntax) -> Outcome:
    is_signed = syntax.name.startswith("q")
    left, right = map(syntax.read, syntax.roles.sources)
    exact = _exact_lanes(syntax.name.partition("q")[2], left, right, is_signed)
    bits = 32 // len(exact)
    results = [saturated(lane, bits, is_signed)[0].resized(bits) for lane in exact]
    return Outcome({syntax.roles.destinations[0]: joined(results)})


def _sum_of_distances(syntax: Syntax) -> Outcome:
    left, right, *addends = map(syntax.read, syntax.roles.sources)
    distances = [magnitude(lane).resized(8) for lane in _exact_lanes("sub8", left, right, is_signed=False)]
    total = constant(0)
    for term in distances + addends:
        total += term.resized(32)
    return Outcome({syntax.roles.destinations[0]: total})


REPLACEMENTS: dict[str, Callable[[Syntax], Outcome]] = {
    **dict.fromkeys(("ssat", "usat", "ssat16", "usat16"), _saturation),
    **dict.fromkeys(("qadd", "qsub", "qdadd", "qdsub"), _saturating_sum),
    **dict.fromkeys((name for name in PARALLEL if "q" in name), _saturating_parallel),
    **dict.fromkeys(("smlabb", "smlabt", "smlatb", "smlatt"), _product_of_halves),
    **dict.fromkeys(("smlawb", "smlawt"), _product_of_word_and_half),
    **dict.fromkeys(("smlad", "smladx", "smlsd", "smlsdx", "smuad", "smuadx"), _dual_products),
    **dict.fromkeys(("usad8", "usada8"), _sum_of_distances),
}
