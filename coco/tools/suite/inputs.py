"""Everything that a job's report depends on, as hashes. A wrong cache hit would be a false `secure`.

A program is built every time, and what is hashed is the very object that is then verified. So it does not
matter how an include was found, or what else the compiler read. Files that the verification reads for itself
are looked at before it and after it, and a report that lists any other file is not kept.
"""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import NamedTuple

from coco.cpu import Core, load_core
from coco.cpu.build import core_reads
from coco.cpu.standing import self_test_notes
from coco.netlist.design import RTL_SUFFIXES
from coco.program.model import Program
from coco.simulation.simulators import choose_simulator
from coco.support.cache import content_key
from coco.support.errors import CocoError
from coco.support.monitor import SILENT, Monitor
from coco.support.reads import Reads, note_read, recording_reads
from coco.support.resources import PACKAGE, SHIPPED_FOLDERS
from coco.tools.suite.model import CircuitInput, Job

_DISTRIBUTIONS = ("coco-verifier", "numpy", "pyosys", "python-sat", "pywellen")
_NOT_CODE = ("__pycache__", *SHIPPED_FOLDERS)


class Snapshot(NamedTuple):
    name: str  # the same on every machine
    digest: str
    changed: int  # its ctime, which gives away an edit that was undone


@dataclass(frozen=True)
class Inputs:
    """Two are equal only if nothing was touched in between."""

    described: str  # the job's options and its linked program
    files: tuple[Snapshot, ...]
    tool: tuple[Snapshot, ...]
    installed: str
    reads: Reads  # the files that the verification is expected to read, and no others
    notes: tuple[str, ...]  # what a report would say of the core's self-tests

    @property
    def digest(self) -> str:
        """What two machines must agree on: all but what each has built or installed for itself."""
        code = [it for it in self.tool if it.name.endswith(".py")]
        return content_key([self.described, *_contents(self.files), *_contents(code)])

    @property
    def key(self) -> list[str]:
        return [self.digest, self.installed, *self.notes, *_contents(self.tool)]


def inputs_of(job: Job, program: Program | None, monitor: Monitor = SILENT) -> Inputs:
    """From within the suite's folder. A job's name, tags, expectation, threads and waivers do not count."""
    given, described = job.input, [repr(job.input), repr(replace(job.settings, jobs=None))]
    installed = [_version(name) for name in _DISTRIBUTIONS]
    notes: list[str] = []
    with recording_reads() as reads:
        if isinstance(given, CircuitInput):
            files = tuple(_circuit(given))
        else:
            assert program
            described += _linked(program)
            installed.append(choose_simulator(given.simulator))
            for path, sha256 in program.inputs.items():
                note_read(path, sha256)
            core = load_core(given.core, given.params)
            files = tuple(_core(core, monitor))
            notes = self_test_notes(core, monitor)
    return Inputs(content_key(described), files, tuple(_tool()), repr(installed), reads, tuple(notes))


def are_all_known(job: Job) -> bool:
    """RTL and a bench can include or read files that nothing here follows."""
    given = job.input
    if not isinstance(given, CircuitInput):
        return True
    return given.testbench is None and all(Path(name).suffix.lower() == ".json" for name in given.design)


def _contents(files: Iterable[Snapshot]) -> list[str]:
    return [ascii((it.name, it.digest)) for it in files]


def _snapshot(name: str, path: Path) -> Snapshot:
    try:
        if path.exists() and not path.is_file():
            raise CocoError("a job's input must be a regular file", path)
        with path.open("rb") as file:
            changed = os.fstat(file.fileno()).st_ctime_ns
            return Snapshot(name, hashlib.file_digest(file, "sha256").hexdigest(), changed)
    except OSError as error:
        raise CocoError(f"cannot read the file: {error.strerror}", path) from error


def _linked(program: Program) -> list[str]:
    """Every field of the program, even one that it gains later, and the lines that a report may quote."""
    fields = {name: value for name, value in vars(program).items() if not callable(value)}
    code = [
        program.instruction_at(pc)
        for section in program.sections
        if section.executable
        for pc in range(section.address, section.address + len(section.data), 4)
    ]
    files = {*program.files, *(it.file for it in program.annotations), *(it.file for it in code if it.file)}
    return [ascii(fields), ascii(code), *(ascii(program.source_lines(file)) for file in sorted(files))]


def _circuit(given: CircuitInput) -> Iterator[Snapshot]:
    for name in (*given.design, *given.liberty, given.labels, given.run):
        snapshot = _snapshot(name, Path(name))
        note_read(name, snapshot.digest)
        yield snapshot
    for folder in dict.fromkeys(
        [*(Path(name).parent for name in given.design), *map(Path, given.include_dirs), Path()]
    ):
        for path in sorted(folder.glob("*")):  # a report quotes the RTL that it finds here
            if path.suffix in RTL_SUFFIXES and path.is_file() and os.access(path, os.R_OK):
                yield _snapshot(str(path), path)


def _core(core: Core, monitor: Monitor) -> Iterator[Snapshot]:
    for path in map(Path, core_reads(core, monitor)):
        yield _snapshot(path.name, path)


def _tool() -> Iterator[Snapshot]:
    """coco's code itself, since a checkout changes without its version number."""
    for folder, inner, names in os.walk(PACKAGE):
        inner[:] = sorted(name for name in inner if name not in _NOT_CODE)
        for path in (Path(folder, name) for name in sorted(names) if not name.startswith(".")):
            yield _snapshot(path.relative_to(PACKAGE).as_posix(), path)


def _version(distribution: str) -> str:
    with suppress(PackageNotFoundError):
        return version(distribution)
    return "unknown"
