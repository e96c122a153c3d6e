"""Remembers how a user's core fared in its self-tests, so that a verdict on it can say so."""

from __future__ import annotations

from collections.abc import Sequence

from coco.cpu.build import core_reads
from coco.cpu.layers import shipped_paths
from coco.cpu.model import Core
from coco.support.cache import read_record, write_record
from coco.support.monitor import Monitor

_KIND = "self-tests"
_CACHE_KIND = "undeclared-caches"


def self_test_key(core: Core, monitor: Monitor) -> list[str]:
    """Returns a key that changes with the description, the RTL and its parameters."""
    file_hashes = dict.fromkeys(core_reads(core, monitor).values())
    return [repr(sorted(core.with_warmth(False).params.items())), *file_hashes]


def record_self_tests(key: list[str], failed_titles: Sequence[str], hides_a_cache: bool = False) -> None:
    write_record(_CACHE_KIND, key, hides_a_cache)
    write_record(_KIND, key, list(failed_titles))


def undeclared_cache_note(core: Core) -> str:
    return (
        f"{core.name} has an instruction cache that its description does not name, so it ran cold, and a "
        "miss can keep shares apart. Add `instructions = true` under [caches], which allows warm runs."
    )


def self_test_notes(core: Core, monitor: Monitor) -> list[str]:
    """Returns what a report must say about the core. The project's own tests cover the shipped ones."""
    if core.path.resolve() in shipped_paths().values():
        return []
    command = "coco cores --ram macro --check" if core.has_macro else "coco cores --check"
    key = self_test_key(core, monitor)
    failed_titles = read_record(_KIND, key)
    if failed_titles is None:
        return [
            f"The self-tests of {core.name} were never run on these files and parameters, and a wrong "
            f"description can hide a leak. Run `{command}` on it."
        ]
    if failed_titles:
        return [
            f"{core.name} fails its self-tests ({'; '.join(failed_titles)}), so do not trust this verdict. "
            f"`{command}` says why."
        ]
    return [undeclared_cache_note(core)] if read_record(_CACHE_KIND, key) else []
