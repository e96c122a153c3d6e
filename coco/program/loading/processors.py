"""Chooses the processor for which to build the C library, so that it suits a program's object files."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from coco.program.elf import DAMAGE, open_elf
from coco.program.loading.objects import ObjectFile
from coco.program.targets import RV32_TARGET, Target

_MULTIPLIER = re.compile(rb"rv32\w*_(?:m|zmmul)\d")  # in the attribute that names the instruction set
_BASELINE_ARCHITECTURES = {11, 12, 16}  # the values of Tag_CPU_arch for v6-M, v6S-M and v8-M.baseline
_IN_FLOAT_REGISTERS = 1  # a value of Tag_ABI_VFP_args


class Processor(NamedTuple):
    """This is a processor with its calling convention, as clang and as Zig spell it."""

    clang_flags: tuple[str, ...]
    zig_name: str
    zig_architecture: str
    zig_abi: str = ""


_RV32I = Processor(("-march=rv32i",), "generic_rv32", "riscv32")
_RV32IM = Processor(("-march=rv32im",), "generic_rv32+m", "riscv32")
_CORTEX_M0 = Processor(("-mcpu=cortex-m0",), "cortex_m0", "thumb", "eabi")
_CORTEX_M3 = Processor(("-mcpu=cortex-m3",), "cortex_m3", "thumb", "eabi")
_CORTEX_M4F = Processor(("-mcpu=cortex-m4", "-mfloat-abi=hard"), "cortex_m4+vfp4d16sp", "thumb", "eabihf")


def library_processor(objects: Sequence[ObjectFile], target: Target) -> Processor:
    """Returns a processor whose instructions the program may use, and which passes floats as it does."""
    if target is RV32_TARGET:
        has_multiplier = any(_MULTIPLIER.search(file.section_bytes(".riscv.attributes")) for file in objects)
        return _RV32IM if has_multiplier else _RV32I
    attributes = [_arm_attributes(file) for file in objects]
    if any(tags.get("TAG_ABI_VFP_ARGS") == _IN_FLOAT_REGISTERS for tags in attributes):
        return _CORTEX_M4F
    architectures = {tags["TAG_CPU_ARCH"] for tags in attributes if "TAG_CPU_ARCH" in tags}
    return _CORTEX_M0 if architectures <= _BASELINE_ARCHITECTURES else _CORTEX_M3


def _arm_attributes(file: ObjectFile) -> dict[str, Any]:
    """Returns the build attributes of an object file, as far as pyelftools knows their tags."""
    tags = {}
    try:
        for section in open_elf(file.data).iter_sections("SHT_ARM_ATTRIBUTES"):
            for vendor in section.iter_subsections("aeabi"):
                for scope in vendor.iter_subsubsections():
                    for attribute in scope.iter_attributes():
                        tags[attribute.tag] = attribute.value
    except DAMAGE:  # The tags are in numerical order, and those that matter here are among the oldest.
        pass
    return tags
