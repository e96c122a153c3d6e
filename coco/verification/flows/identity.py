"""Tells one run from every other, so that a checkpoint is never taken for the proof of something else."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping

from coco.simulation.interpretation import Interpretation
from coco.simulation.program_run import ProgramRun
from coco.support.cache import content_key
from coco.support.reads import file_digest
from coco.support.resources import own_files
from coco.trace.model import Trace
from coco.trace.spool import in_chunks
from coco.verification.subject import Subject


def identity_of(execution: ProgramRun, subject: Subject, options: Mapping[str, object]) -> dict[str, str]:
    """Returns a digest of each thing that a proof rests on, by the words for a difference in it."""
    program = execution.program
    code = program.sections, program.entry, program.registers, program.stack_arguments
    sources = program.random_sources, program.devices
    if isinstance(execution, Interpretation):
        processor: object = execution.model.architecture, execution.model.storages
    else:
        processor = subject.design_netlist.sha256(), list(subject.control)
    window = subject.first_cycle, subject.cycles, subject.timed_control
    parts = {
        "another build of coco": [file_digest(path) for path in own_files()],
        "another core": processor,
        "another --simulator": execution.simulator,
        "other options": sorted(options.items()),
        "another program": (code, sources),
        "other labels": subject.labels,
        "another run": (window, _digest_of_trace(subject.trace)),
    }
    return {name: content_key([ascii(part)]) for name, part in parts.items()}


def _digest_of_trace(trace: Trace) -> str:
    digest = hashlib.sha256(trace.offsets.tobytes())
    for _, events in in_chunks(trace.events):
        digest.update(events.data)
    return digest.hexdigest()
