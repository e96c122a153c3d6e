"""Holds coco's reports on a random program against the enumeration, in each model and at orders 1 and 2."""

from itertools import product

import coco
from coco.program.loading.load import load_program

from emulated.probes import MODELS, Enumeration, observations
from emulated.programs import draw_program


def judge(architecture, seed, folder):
    """Yields the model, the order, the verdict, and what is wrong with that report or else None."""
    drawn = draw_program(architecture, seed)
    source = folder / f"{architecture}_{seed}.s"
    source.write_text(drawn.text())
    flags = ("-march=rv32im_zbb_zbkb",) if architecture == "rv32" else ()
    program = load_program([source], coco.BuildOptions(cflags=flags), architecture=architecture)
    enumeration = _enumeration(drawn, program)
    for model, order in product(MODELS, (1, 2)):
        try:
            report = coco.verify(program, architecture, model=model, order=order, jobs=1)
        except coco.CocoError as error:
            # coco gives no verdict on a program that stores over a label in memory without having read it.
            yield model, order, "refused", None if "before anything reads it" in str(error) else str(error)
            continue
        yield (
            model,
            order,
            report.verdict,
            _fault(report, enumeration, enumeration.earliest_leak(model, order)),
        )


def _enumeration(drawn, program):
    """Takes nothing from coco but what its assembler has made."""
    addresses = [program.symbols[f"line{index}"].address for index in range(len(drawn.lines) + 1)]
    (text,) = [section for section in program.sections if section.executable]
    starts = drawn.starts(addresses[0])
    flat = [start for by_secret in starts for by_chance in by_secret for start in by_chance]
    runs = drawn.states_around_lines(text.data[addresses[0] - text.address :], addresses, flat)
    shape = (len(starts), len(starts[0]), len(starts[0][0]))
    return Enumeration([list(observations(drawn.lines, states)) for states in runs], shape)


def _fault(report, enumeration, earliest):
    leaks = [finding.cycle for finding in report.findings if finding.status == "leak"]
    if earliest is not None:
        if min(leaks, default=None) != earliest:
            return f"step {earliest} is the first that leaks, but the report has leaks in {leaks}"
        return None
    if enumeration.steered_step is not None:
        steps = [finding.cycle for finding in report.findings]
        if min(steps, default=None) != enumeration.steered_step:
            return f"a label steers step {enumeration.steered_step}, but the report has findings in {steps}"
        return None
    return None if report.verdict == "secure" else f"nothing leaks, but the verdict is {report.verdict}"
