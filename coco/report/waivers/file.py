"""Reads a file of waivers."""

from __future__ import annotations

from pathlib import Path

from coco.report.model import MODELS, Waiver
from coco.report.waivers.pattern import Pattern
from coco.support.toml_entries import Entry

_KEYS = ("reason", "status", "mechanism", "unit", "signal", "secrets", "instructions", "files", "core")


def read_waivers(path: str | Path | None) -> tuple[Pattern, ...]:
    """Returns the waivers of a file, or none without one. Bad input raises `CocoError`."""
    if path is None:
        return ()
    return tuple(_pattern(entry, str(path)) for entry in Entry.open(Path(path), "waiver").entries("waiver"))


def _pattern(entry: Entry, file: str) -> Pattern:
    entry.allow(*_KEYS, "count", "reach", "pairs")
    entry.require("reason", "mechanism", "secrets")
    given = entry.values
    reason = entry.get("reason", str).strip()
    if not reason:
        raise entry.refuse("reason", "is empty; say why the finding is acceptable")
    if "unit" not in given and "signal" not in given:
        raise entry.refuse("unit", "is missing; a waiver needs it, or a 'signal'")
    return Pattern(
        waiver=Waiver(reason, file, entry.line),
        status=entry.keyword("status", ("leak", "unproven")) if "status" in given else "leak",
        mechanism=entry.keyword("mechanism", MODELS),
        unit=entry.get("unit", str) if "unit" in given else None,
        signal=entry.get("signal", str) if "signal" in given else None,
        secrets=entry.texts("secrets"),
        instructions=entry.texts("instructions"),
        files=entry.texts("files") if "files" in given else None,
        core=entry.get("core", str) if "core" in given else None,
        count=entry.at_least("count", 1) if "count" in given else 1,
        reach=entry.at_least("reach", 0) if "reach" in given else None,
        pairs=entry.at_least("pairs", 0) if "pairs" in given else None,
    )
