"""The labels that a program's annotations put on a core's flops, or on a model's cells."""

from __future__ import annotations

from collections.abc import Iterator

from coco.labels.model import Declassified, Flops, Labels, RandomWord, Sharing
from coco.program.model import Annotation, Program
from coco.simulation.execution import Execution
from coco.simulation.program_run import ProgramRun, Visit
from coco.support.errors import CocoError


def require_secret(program: Program) -> None:
    """Refuse a program of which `secure` would say nothing."""
    if not any(annotation.kind == "secret" for annotation in program.annotations):
        raise CocoError(
            "the program labels no secret; name its shares in a comment such as `# coco: secret a = x5 ^ x6`",
            program.name,
        )


def program_labels(execution: ProgramRun) -> Labels:
    """Returns the labels of the annotated places, of the calls for randomness and of the core's random port.

    None is dropped at a `start` yet.
    """
    require_secret(execution.program)
    origin = execution.entry_cycle - execution.first_cycle
    secrets: list[Sharing] = []
    random: list[int] = []
    random_words: list[RandomWord] = []
    public: dict[int, str] = {}
    for annotation in execution.program.annotations:
        first_place = execution.nets(annotation.places[0])
        if annotation.kind == "secret":
            secrets += _sharings(annotation, execution, _bits_in_use(annotation))
        elif annotation.kind == "random" and annotation.element_bits > 1:
            for nets in _chunks(first_place, annotation.element_bits):
                random_words.append(RandomWord(nets, annotation.modulus, annotation.is_signed, origin))
        elif annotation.kind == "random":
            random += first_place
        elif annotation.kind == "public":
            public |= {net: f"{annotation.name}[{bit}]" for bit, net in enumerate(first_place)}

    cleared: list[Flops] = []
    is_on_netlist = isinstance(execution, Execution)
    for draw in execution.draws:
        if not is_on_netlist and draw.source.modulus.bit_count() == 1:
            continue  # The kernel's processor makes plain masks as it goes.
        cycle, written = draw.cycle - execution.first_cycle, execution.draw_nets(draw)
        if is_on_netlist:
            cleared.append(Flops(cycle - 1, tuple(written)))
        for nets in _chunks(written, draw.word_bits):
            random_words.append(RandomWord(nets, draw.source.modulus, draw.source.is_signed, cycle))
    return Labels(
        secrets=tuple(secrets),
        random=tuple(random),
        volatile=execution.built.netlist.signals["rng_i"].nets if isinstance(execution, Execution) else (),
        public=public,
        origin=origin,
        random_words=tuple(random_words),
        concrete=tuple(cleared),
        declassified=tuple(each for visit in execution.visits for each in _declassified(visit, execution)),
    )


def _chunks(nets: list[int], size: int) -> Iterator[tuple[int, ...]]:
    return (tuple(nets[low : low + size]) for low in range(0, len(nets), size))


def _bits_in_use(annotation: Annotation) -> int:
    """Returns how many bits of a share's word have a label. An unsigned one has zeros above them."""
    return annotation.element_bits if annotation.is_signed else (annotation.modulus - 1).bit_length()


def _sharings(annotation: Annotation, execution: ProgramRun, used_bits: int) -> Iterator[Sharing]:
    """Yields one sharing for each bit or word, with the lowest `used_bits` bits of each of its shares."""
    element_bits, first = annotation.element_bits, annotation.places[0]
    is_one_word = element_bits > 1 and element_bits == first.bits
    is_scalar = is_one_word and first.register is not None
    words_by_share = [_chunks(execution.nets(place), element_bits) for place in annotation.places]
    for index, words in enumerate(zip(*words_by_share, strict=True)):
        name = annotation.name if is_scalar else f"{annotation.name}[{index}]"
        shares = tuple(word[:used_bits] for word in words)
        yield Sharing(name, shares, annotation.modulus, annotation.subtracted, is_signed=annotation.is_signed)


def _declassified(visit: Visit, execution: ProgramRun) -> Iterator[Declassified]:
    cycle, fork = visit.cycle - execution.first_cycle, visit.fork - execution.first_cycle
    for value in visit.values:
        # Modulo a power of two, the bits above the modulus do not count. Otherwise they must be in range.
        is_power_of_two = value.modulus.bit_count() == 1
        used_bits = value.modulus.bit_length() - 1 if is_power_of_two else value.element_bits
        words = tuple(_sharings(value, execution, used_bits))
        yield Declassified(value.name, value.file, value.line, cycle, fork, visit.tail, words)
