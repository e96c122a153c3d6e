"""The processors that programs are verified on: their descriptions, and their netlists."""

from coco.cpu.build import BuiltCore, build_core
from coco.cpu.description import load_core, shipped_cores
from coco.cpu.model import Core, Parameter, Unit

__all__ = ["BuiltCore", "Core", "Parameter", "Unit", "build_core", "load_core", "shipped_cores"]
