"""Names the jobs of a suite, so that no two have the same name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection

from coco.tools.suite.model import CircuitInput, ProgramInput
from coco.verification.settings import DEFAULT_MODEL, DEFAULT_NOTION, DEFAULT_PROBING, Settings


def job_name(
    title: str | None, subject: ProgramInput | CircuitInput, settings: Settings, varied: Collection[str]
) -> str:
    """Returns a name such as "aes.S on ibex, order 2".

    `title` is the entry's own name, if it has one. `varied` holds the keys for which the entry lists several
    values, and the name always tells those. Without a title, it also tells whatever is not the default.
    """
    told = set(varied)
    if not title:
        told |= {"core", *_unusual_settings(settings)}

    name = title or _describe(subject)
    if "core" in told and isinstance(subject, ProgramInput):
        parameters = [f"{parameter}={value}".lower() for parameter, value in subject.params.items()]
        if subject.ram == "macro":
            parameters.append("ram=macro")
        name += f" on {' '.join([subject.core, *parameters])}"
    phrases = {
        "order": f"order {settings.order}",
        "model": settings.model,
        "probing": settings.probing,
        "notion": settings.notion,
        "compose": "by composition",
    }
    return ", ".join([name, *(phrase for key, phrase in phrases.items() if key in told)])


def _unusual_settings(settings: Settings) -> list[str]:
    defaults = {
        "order": 1,
        "model": DEFAULT_MODEL,
        "probing": DEFAULT_PROBING,
        "notion": DEFAULT_NOTION,
        "compose": False,
    }
    return [key for key, default in defaults.items() if getattr(settings, key) != default]


def _describe(subject: ProgramInput | CircuitInput) -> str:
    if isinstance(subject, CircuitInput):
        design = " ".join(subject.design)
        return f"{design} along {subject.run}" if subject.run else design
    words = list(subject.program)
    if subject.options.entry:
        words.append(f"{subject.options.entry}()")
    words += subject.options.cflags
    if subject.options.as_written:
        words.append("--as-written")
    words += [f"-D{macro}" for macro in subject.options.defines]
    return " ".join(words)


class UniqueNames:
    """Numbers the repeats of a name: "a", "a (2)", "a (3)". A number that is already in use is skipped."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._repeats = Counter[str]()

    def take(self, wanted: str) -> str:
        name = wanted
        while name in self._taken:
            self._repeats[wanted] += 1
            name = f"{wanted} ({self._repeats[wanted] + 1})"
        self._taken.add(name)
        return name
