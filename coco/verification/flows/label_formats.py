"""Tells the formats apart in which a circuit's labels come."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from coco.labels.label_file import MAX_BYTES, LabelFile
from coco.labels.source import LabelSource
from coco.netlist.yosys import silver_list
from coco.support.errors import CocoError
from coco.support.files import read_text

_CONFIGURATION = re.compile(r'\A\s*\{|^\s*"simulation"\s*:', re.MULTILINE)


def open_labels(path: Path, cycles: int | None = None) -> LabelSource:
    """Returns a label file or a configuration of PROLEAD. `cycles` is how many the user wants checked."""
    text = read_text(path, "labels", MAX_BYTES)
    if not _CONFIGURATION.search(text):
        return LabelFile(path, text)
    from coco.labels.prolead.configuration import Configuration

    return Configuration(path, text, cycles)


def labels_in_design(files: Sequence[Path], cycles: int | None) -> LabelSource:
    """Returns the labels that one of a design's files holds in a format of SILVER."""
    from coco.labels.silver import AnnotatedVerilog, InstructionList

    if cycles is not None:
        raise CocoError("--cycles needs --labels")
    for path in files:
        if silver_list.is_instruction_list(path):
            return InstructionList(path)
        text = read_text(path, "design", silver_list.MAX_BYTES)
        if AnnotatedVerilog.recognises(text):
            return AnnotatedVerilog(path, text)
    raise CocoError("give --labels; only a design in one of SILVER's formats has its own")
