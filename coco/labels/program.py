"""The labels that a program's annotations put on a core's flops."""

from __future__ import annotations

from collections.abc import Iterator

from coco.labels.model import Labels, Sharing
from coco.program.model import Annotation, Program
from coco.simulation.execution import Execution
from coco.support.errors import CocoError


def require_secret(program: Program) -> None:
    """Refuse a program of which `secure` would say nothing."""
    if not any(annotation.kind == "secret" for annotation in program.annotations):
        raise CocoError(
            "the program labels no secret; name its shares in a comment such as `# coco: secret a = x5 ^ x6`",
            program.name,
        )


def program_labels(execution: Execution) -> Labels:
    """Returns the labels of the annotated registers and memory, and of the core's port of random bits."""
    require_secret(execution.program)
    secrets: list[Sharing] = []
    random: list[int] = []
    public: dict[int, str] = {}
    for annotation in execution.program.annotations:
        places = [execution.nets(place) for place in annotation.places]
        if annotation.kind == "secret":
            secrets += _sharings(annotation, places)
        elif annotation.kind == "random":
            random += places[0]
        elif annotation.kind == "public":
            public |= {net: f"{annotation.name}[{bit}]" for bit, net in enumerate(places[0])}
    fresh_bits = execution.built.netlist.signals["rng_i"].nets
    return Labels(tuple(secrets), tuple(random), fresh_bits, public)


def _sharings(annotation: Annotation, places: list[list[int]]) -> Iterator[Sharing]:
    """Yields one secret for each bit or word. The bits of a word above its modulus are plain zeros."""
    element_bits, share_bits = annotation.element_bits, len(places[0])
    used_bits = (annotation.modulus - 1).bit_length()
    is_one_word = element_bits > 1 and element_bits == share_bits
    is_scalar = is_one_word and annotation.places[0].register is not None
    for index, low in enumerate(range(0, share_bits, element_bits)):
        name = annotation.name if is_scalar else f"{annotation.name}[{index}]"
        shares = tuple(tuple(nets[low : low + used_bits]) for nets in places)
        yield Sharing(name, shares, annotation.modulus, annotation.subtracted)
