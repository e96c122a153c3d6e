"""Puts measured rules into words."""

from __future__ import annotations

from textwrap import fill

from coco.tools.core_checks.rule_model import MOST_DUMMIES, MOST_NOPS, Clearing, Distance, Rules

_WIDTH = 100
_SCOPE = (
    "The probes use aligned words that lie far apart, and overwrite no share. Overwriting, neighbouring "
    "words, and narrow or misaligned accesses can need more: verify the program."
)


def describe(rules: Rules) -> str:
    """Returns the text that `coco cores --rules` prints."""
    return "\n".join(
        [
            f"Rules for {rules.core}, measured with probe programs",
            "R1  Between two instructions that handle different shares of a secret:",
            _line("ALU", _alu(*rules.alu)),
            _line("branches", _distance(rules.branch, " behind a taken branch")),
            "R2  Between two accesses to different shares of a secret:",
            _line("loads", _clearing(rules.loads, "load")),
            _line("stores", _clearing(rules.stores, "store")),
            *(fill(note, _WIDTH) for note in rules.notes),
            fill(_SCOPE, _WIDTH),
        ]
    )


def _line(title: str, text: str) -> str:
    start = f"    {title:<10}"
    return fill(text, _WIDTH, initial_indent=start, subsequent_indent=" " * len(start))


def _alu(even: Distance, odd: Distance) -> str:
    """Words the rule for the worse alignment, and mentions the better one if it differs."""
    better, worse = sorted((even, odd), key=_length)
    if better.count == worse.count:
        return _distance(worse)
    return f"{_distance(worse)} In one of the two issue alignments, {better.count} will do."


def _length(distance: Distance) -> int:
    return MOST_NOPS + 1 if distance.count is None else distance.count


def _distance(distance: Distance, where: str = "") -> str:
    if distance.count is None:
        return f"Nothing helps, up to {MOST_NOPS} unrelated instructions{where}: {_leak(distance)}."
    if distance.count == 0:
        return f"Nothing is needed{where}."
    return f"Put {_unrelated(distance.count, 'instruction')}{where}, or {_leak(distance)}."


def _clearing(clearing: Clearing, access: str) -> str:
    if clearing.nops.count is not None:
        return _distance(clearing.nops)
    remedies = []
    if clearing.fenced:
        remedies.append(f"a fence, 1 unrelated {access} for each buffer entry that was used, and a fence")
    if clearing.dummies:
        remedies.append(f"{_unrelated(clearing.dummies, access)} in a row")
    if remedies:
        return f"Put {'; or '.join(remedies)}. With nops alone, {_leak(clearing.nops)}."
    tried = f"up to {MOST_NOPS} nops or {_unrelated(MOST_DUMMIES, access)}, nor do fences"
    return f"Nothing helps, {tried}: {_leak(clearing.nops)}."


def _unrelated(count: int, noun: str) -> str:
    return f"{count} unrelated {noun}{'' if count == 1 else 's'}"


def _leak(distance: Distance) -> str:
    *others, last = (f"the {unit}" for unit in distance.units)
    if others:
        return f"there is a leak in {', '.join(others)} and {last}"
    return f"there is a leak in {last}"
