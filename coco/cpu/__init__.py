"""The processors that programs are verified on: their descriptions, and their netlists."""

from coco.core.build import BuiltCore, build_core
from coco.core.description import load_core, shipped_cores
from coco.core.model import Core, Parameter, Unit

__all__ = ["BuiltCore", "Core", "Parameter", "Unit", "build_core", "load_core", "shipped_cores"]
