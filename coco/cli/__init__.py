"""The `coco` command, a thin layer over the Python API."""

from coco.cli.entry import main

__all__ = ["main"]
