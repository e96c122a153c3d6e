"""From the user's sources or ELF file to a linked program with its annotations."""

from coco.program.load import load_program
from coco.program.model import Annotation, BuildOptions, Instruction, Place, Program, Section, Stop, Symbol

__all__ = [
    "Annotation",
    "BuildOptions",
    "Instruction",
    "Place",
    "Program",
    "Section",
    "Stop",
    "Symbol",
    "load_program",
]
