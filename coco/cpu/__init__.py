"""The processors that programs are verified on: their descriptions, and their netlists.

`description.py` reads a core.toml into the `Core` of `model.py`. It leaves to `layers.py` the descriptions
that one extends, and to `wiring.py` the `[cpu]` table of a bare CPU. `build.py` lowers the core to a netlist,
inside the top module that `shell.py` writes if the CPU is bare. `macro.py` has what `--ram macro` changes,
and `devices.py` what a program's devices do. `standing.py` remembers whether a user's core passed its
self-tests.

`model_file.py` reads an instruction-level model into the record of `instruction_model.py`. `processors.py`
loads whichever of the two a name stands for.
"""

from coco.cpu.build import BuiltCore, build_core
from coco.cpu.description import load_core, shipped_cores
from coco.cpu.instruction_model import InstructionModel
from coco.cpu.model import Core, Parameter, Unit
from coco.cpu.processors import Processor, load_processor, shipped_models

__all__ = [
    "BuiltCore",
    "Core",
    "InstructionModel",
    "Parameter",
    "Processor",
    "Unit",
    "build_core",
    "load_core",
    "load_processor",
    "shipped_cores",
    "shipped_models",
]
