"""What to prove, and what that may cost."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import ClassVar

from coco.report.model import MODELS
from coco.support.errors import CocoError, suggest

DEFAULT_MODEL = "glitch+transition"
SOLVERS = ("ladder", "sat")
PROBINGS = ("time-constrained", "classic")
NOTIONS = ("probing", "ni", "sni", "pini", "uniform")
DEFAULT_PROBING, DEFAULT_NOTION = PROBINGS[0], NOTIONS[0]
MOST_JOBS = 1024
MEBIBYTE = 1 << 20


@dataclass(frozen=True)
class Settings:
    """The settings of one verification. A value that makes no sense raises `CocoError`."""

    order: int = 1
    model: str = DEFAULT_MODEL
    solver: str = "ladder"
    jobs: int | None = None  # None: every core
    timeout: float | None = None  # seconds
    memory: int | None = None  # MiB; None: four fifths of the machine's
    exhaustive: bool = False  # go on to the last cycle, however many leaks there are
    probing: str = DEFAULT_PROBING
    notion: str = DEFAULT_NOTION
    compose: bool = False

    forgets_always: ClassVar[bool] = False
    """Tests set this, to have every view re-based, and the history freed or saved after every cycle."""

    def __post_init__(self) -> None:
        for name, known in (
            ("model", MODELS),
            ("solver", SOLVERS),
            ("probing", PROBINGS),
            ("notion", NOTIONS),
        ):
            value = getattr(self, name)
            if value not in known:
                hint = suggest(value, known) or f"; choose from {', '.join(known)}"
                raise CocoError(f"unknown {name} '{value}'{hint}")
        for name in ("order", "jobs", "timeout", "memory"):
            number = getattr(self, name)
            if number is not None and not number > 0:
                raise CocoError(f"{name} must be above 0, not {number}")
        if self.jobs and self.jobs > MOST_JOBS:
            raise CocoError(f"jobs must be at most {MOST_JOBS}, not {self.jobs}")

    @property
    def question(self) -> dict[str, str | int | bool]:
        """The settings that bear on a verdict. Limits of time and memory can only leave a run unfinished."""
        names = ("order", "model", "probing", "notion", "solver", "compose", "exhaustive")
        return {name: getattr(self, name) for name in names}

    @property
    def may_forget(self) -> bool:
        """Whether history may be freed. It may not where an old probe can be joined with a new one."""
        is_single_probe = self.order == 1 and self.probing == DEFAULT_PROBING
        return is_single_probe and self.notion == DEFAULT_NOTION and self.solver == "ladder"

    @property
    def glitch(self) -> bool:
        return "glitch" in self.model

    @property
    def transition(self) -> bool:
        return "transition" in self.model

    @property
    def threads(self) -> int:
        usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return self.jobs or usable or 1

    @property
    def mebibytes(self) -> int:
        machine = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // MEBIBYTE
        return min(self.memory, machine) if self.memory else machine * 4 // 5
