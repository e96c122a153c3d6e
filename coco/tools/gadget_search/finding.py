"""Goes from equations to the shortest gadget that the searches find, and checks it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from coco.support.errors import CocoError, suggest
from coco.tools.gadget_search import INSTRUCTION_SETS
from coco.tools.gadget_search.code import GadgetCode
from coco.tools.gadget_search.composition import compose
from coco.tools.gadget_search.function import CONSTANT_TERM, Function, parse
from coco.tools.gadget_search.inversions import Candidate, invert_output, without_andn
from coco.tools.gadget_search.layers import search
from coco.tools.gadget_search.text import DIALECTS, assembly_text, listing_text


@dataclass(frozen=True)
class Gadget:
    """A gadget is what `find_gadget` returns: masked code as text, with its cost."""

    instructions: int  # loads of masks among them
    masks: int  # fresh ones; the search's gadgets have none
    listing: str  # on named wires
    assembly: str | None  # a program for `coco verify` and `coco fix`, for rv32i or thumb2 if its wires fit


def find_gadget(equations: Sequence[str] | str, isa: str = "rv32i") -> Gadget:
    """Finds a first-order gadget on two shares, secure value by value. An equation is like `y = a & ~b`."""
    if isa not in INSTRUCTION_SETS:
        raise CocoError(
            f"'{isa}' is not one of {', '.join(INSTRUCTION_SETS)}{suggest(isa, INSTRUCTION_SETS)}"
        )
    if isinstance(equations, str):
        equations = [equations]
    mnemonics = INSTRUCTION_SETS[isa]
    code = _shortest_code(parse(equations), mnemonics.keys())
    # One output at a time, since each mask doubles the enumeration.
    for name in code.outputs:
        assert code.cone(name).is_gadget(), f"the gadget for {name} fails its check"
    return Gadget(
        instructions=len(code.steps),
        masks=code.mask_count,
        listing=listing_text(code, mnemonics),
        assembly=assembly_text(code, equations, mnemonics, DIALECTS[isa]) if isa in DIALECTS else None,
    )


def _shortest_code(function: Function, operations: Collection[str]) -> GadgetCode:
    found = search(function, operations) or [compose(function)]
    candidates = [Candidate(code) for code in found]
    if "andn" not in operations:
        for code in search(function, {*operations, "andn"}):
            candidates += without_andn(code)
    # The searches leave out constant terms. Such a term inverts its output, unless a rewrite did already.
    with_constant = {name for name, terms in function.outputs.items() if CONSTANT_TERM in terms}
    for code, inverted_outputs in candidates:
        for name in sorted(inverted_outputs ^ with_constant):
            invert_output(code, name, operations)
    return min((candidate.code for candidate in candidates), key=lambda code: len(code.steps))
