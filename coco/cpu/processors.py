"""Finds what `--core` names: a core with a netlist, or an instruction-level model."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from coco.cpu.description import check_ram, load_core
from coco.cpu.instruction_model import InstructionModel
from coco.cpu.layers import locate, shipped_model_paths
from coco.cpu.model import DEFAULT_RAM, Core
from coco.cpu.model_file import is_model, read_model
from coco.support.errors import CocoError

Processor = Core | InstructionModel


def shipped_models() -> list[InstructionModel]:
    """Returns the instruction-level models that come with coco, by name."""
    return [read_model(path) for path in shipped_model_paths().values()]


def load_processor(
    name_or_path: str | Path, params: Mapping[str, str | int] = {}, ram: str = DEFAULT_RAM
) -> Processor:
    """Returns a core or a model, by its name or by the path of its file.

    A model's memory never has gates, so `ram` makes no difference to it.
    """
    path = locate(name_or_path)
    if not is_model(path):
        return load_core(name_or_path, params, ram)
    check_ram(ram)
    model = read_model(path)
    for name in params:
        raise CocoError(f"the instruction-level model {model.name} has no parameter '{name}'; it has none")
    return model


def described(processor: Processor) -> dict[str, Any]:
    """Returns what a report's subject says of the processor."""
    description: dict[str, Any] = {"core": processor.name, "params": dict(processor.params)}
    if isinstance(processor, InstructionModel):
        description["level"] = "instruction"
    elif processor.has_macro:
        description["ram"] = processor.ram
    return description
