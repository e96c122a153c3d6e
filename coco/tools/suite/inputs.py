"""Hashes everything that a job's report depends on. A wrong cache hit would be a false `secure`.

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

from coco.cpu import Core, load_processor
from coco.cpu.build import core_reads
from coco.cpu.devices import with_room_for
from coco.cpu.model import DEFAULT_RAM
from coco.cpu.standing import self_test_notes
from coco.netlist.design import RTL_SUFFIXES
from coco.program.model import Program
from coco.simulation.simulators import check_simulator
from coco.support.cache import content_key
from coco.support.errors import CocoError
from coco.support.monitor import SILENT, Monitor
from coco.support.reads import Reads, note_read, recording_reads
from coco.support.resources import PACKAGE, own_files
from coco.tools.suite.model import CircuitInput, Job

_DISTRIBUTIONS = ("capstone", "coco-verifier", "numpy", "pyosys", "pypcode", "python-sat", "pywellen")


class Snapshot(NamedTuple):
    """The state of one file at one moment."""

    name: str  # the same on every machine
    digest: str
    changed: int  # its ctime, which gives away an edit that was undone


@dataclass(frozen=True)
class Inputs:
    """The state of all that a job depends on. Two are equal only if nothing was touched in between."""

    described: str  # the job's options and its linked program
    files: tuple[Snapshot, ...]  # those of the core or the circuit
    tool: tuple[Snapshot, ...]  # coco's own files
    installed: str  # the libraries' versions, and the simulator
    reads: Reads  # the files that the verification is expected to read, and no others
    notes: tuple[str, ...]  # what a report would say of the core's self-tests

    @property
    def digest(self) -> str:
        """Returns the hash on which two machines must agree. It omits what each builds or installs itself."""
        code = [file for file in self.tool if file.name.endswith(".py")]
        return content_key([self.described, *_contents(self.files), *_contents(code)])

    @property
    def key(self) -> list[str]:
        """Returns the parts of the key under which the job's report is cached."""
        return [self.digest, self.installed, *self.notes, *_contents(self.tool)]


def inputs_of(job: Job, program: Program | None, monitor: Monitor = SILENT) -> Inputs:
    """Looks at the job's inputs, from within the suite's folder. `program` is None for a circuit.

    A job's name, tags, expectation, threads and waivers do not count.
    """
    subject = job.input
    described = [repr(subject), repr(replace(job.settings, jobs=None))]
    installed = [_version(name) for name in _DISTRIBUTIONS]
    notes: list[str] = []
    with recording_reads() as reads:
        if isinstance(subject, CircuitInput):
            files = tuple(_circuit_files(subject))
        else:
            assert program
            described += _describe_program(program)
            for path, sha256 in program.inputs.items():
                note_read(path, sha256)
            core = load_processor(subject.core, subject.params, subject.ram or DEFAULT_RAM)
            if isinstance(core, Core):
                check_simulator(subject.simulator, core.has_macro)
                files = tuple(_core_files(with_room_for(core, len(program.devices)), monitor))
                notes = self_test_notes(core, monitor)
            else:
                files = tuple(_snapshot(path.name, path) for path in (core.path, *core.bases))
    tool = tuple(_snapshot(path.relative_to(PACKAGE).as_posix(), path) for path in own_files())
    return Inputs(content_key(described), files, tool, repr(installed), reads, tuple(notes))


def are_all_known(job: Job) -> bool:
    """Returns whether `inputs_of` sees all of the job's inputs.

    A circuit's RTL and a test bench can include or read files that nothing here follows.
    """
    if not isinstance(job.input, CircuitInput):
        return True
    is_netlist = all(Path(name).suffix.lower() == ".json" for name in job.input.design)
    return is_netlist and job.input.testbench is None


def _contents(files: Iterable[Snapshot]) -> list[str]:
    return [ascii((file.name, file.digest)) for file in files]


def _snapshot(name: str, path: Path) -> Snapshot:
    try:
        if path.exists() and not path.is_file():
            raise CocoError("a job's input must be a regular file", path)
        with path.open("rb") as file:
            changed = os.fstat(file.fileno()).st_ctime_ns
            return Snapshot(name, hashlib.file_digest(file, "sha256").hexdigest(), changed)
    except OSError as error:
        raise CocoError(f"cannot read the file: {error.strerror}", path) from error


def _describe_program(program: Program) -> list[str]:
    """Returns every field of the program, even a future one, and the lines that a report may quote."""
    fields = {name: value for name, value in vars(program).items() if not callable(value)}
    # An instruction set has no state, and its `repr` holds an address that differs in each process.
    fields["instruction_set"] = type(program.instruction_set).__qualname__
    code = [
        program.instruction_at(pc)
        for section in program.sections
        if section.executable
        for pc in range(section.address, section.address + len(section.data), 4)
    ]
    files = set(program.files)
    files.update(annotation.file for annotation in program.annotations)
    files.update(instruction.file for instruction in code if instruction.file)
    return [ascii(fields), ascii(code), *(ascii(program.source_lines(file)) for file in sorted(files))]


def _circuit_files(circuit: CircuitInput) -> Iterator[Snapshot]:
    """Yields the files that the job names, and the RTL nearby, which a report may quote."""
    for name in filter(None, (*circuit.design, *circuit.liberty, circuit.labels, circuit.run)):
        snapshot = _snapshot(name, Path(name))
        note_read(name, snapshot.digest)
        yield snapshot
    design_folders = [Path(name).parent for name in circuit.design]
    include_folders = [Path(name) for name in circuit.include_dirs]
    for folder in dict.fromkeys([*design_folders, *include_folders, Path()]):
        for path in sorted(folder.glob("*")):
            if path.suffix in RTL_SUFFIXES and path.is_file() and os.access(path, os.R_OK):
                yield _snapshot(str(path), path)


def _core_files(core: Core, monitor: Monitor) -> Iterator[Snapshot]:
    for path in map(Path, core_reads(core, monitor)):
        yield _snapshot(path.name, path)


def _version(distribution: str) -> str:
    with suppress(PackageNotFoundError):
        return version(distribution)
    return "unknown"
