"""Tells the formats apart in which a circuit's labels come."""

from __future__ import annotations

from pathlib import Path

from coco.labels.label_file import MAX_BYTES, LabelFile
from coco.labels.source import LabelSource
from coco.support.files import read_text


def open_labels(path: Path) -> LabelSource:
    return LabelFile(path, read_text(path, "labels", MAX_BYTES))
