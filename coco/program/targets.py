"""What the toolchain needs to know of each architecture."""

from __future__ import annotations

import re
from dataclasses import dataclass

from coco.isa.instruction import InstructionSet
from coco.isa.instruction_sets import instruction_set


@dataclass(frozen=True)
class Target:
    """A target is an architecture, as the compiler, the assembler and the linker see it."""

    architecture: str
    title: str  # for messages
    cores: str  # the options that run its code, for messages
    elf_machine: str
    flags: tuple[str, ...]  # clang's, for any source
    default_processor: str  # the flag that the user's -march or -mcpu replaces
    c_flags: tuple[str, ...]
    assembly_flags: tuple[str, ...]
    comment_mark: str  # It starts a comment anywhere in a line of assembly.
    musl_name: str
    memory_routines: str  # the runtime's file with memcpy and memset
    endless_trap: str  # eight bytes of assembly that trap, and again if a handler resumes them
    call_relocations: frozenset[int]
    jump_relocations: frozenset[int]
    no_way_on: re.Pattern[str]  # matches a statement from which nothing runs on to the next
    leaves_assembly: re.Pattern[str]  # finds, among the words of inline assembly, a call or a jump
    typical_assembly: re.Pattern[str]  # finds what only this architecture's assembly holds

    @property
    def instruction_set(self) -> InstructionSet:
        return instruction_set(self.architecture)


def _last_statement(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?:^|[;:])\s*{pattern}(?:\s[^;:]*)?[;\s]*$", re.IGNORECASE)


def _any_statement(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"^(?:[ \t]*\w+:)?[ \t]*(?:{pattern})\b", re.IGNORECASE | re.MULTILINE)


RV32_TARGET = Target(
    architecture="rv32",
    title="RISC-V",
    cores="--core rv32, or a netlist such as --core ibex_secured",
    elf_machine="EM_RISCV",
    flags=("--target=riscv32-unknown-elf", "-mabi=ilp32", "-mno-relax"),
    default_processor="-march=rv32im",
    c_flags=(),
    assembly_flags=(),
    comment_mark="#",
    musl_name="riscv32",
    memory_routines="memory.S",
    endless_trap="unimp; j . - 4",
    call_relocations=frozenset({18, 19}),  # R_RISCV_CALL and CALL_PLT
    jump_relocations=frozenset({16, 17, 44, 45}),  # R_RISCV_BRANCH, JAL, RVC_BRANCH and RVC_JUMP
    no_way_on=_last_statement(r"(?:c\.)?(j|jr|ret|tail|mret|ebreak|jalr?(?=\s+(?:x0|zero)\s*,))"),
    leaves_assembly=re.compile(r"\b(?:call|tail|jalr?|jr?)\b|\.include\b", re.IGNORECASE),
    typical_assembly=_any_statement(r"\.option|ebreak|lw|sw|lui|addi|xori?|s[lr]li|rori"),
)

THUMB2_TARGET = Target(
    architecture="thumb2",
    title="Thumb-2",
    cores="--core thumb2",
    elf_machine="EM_ARM",
    flags=("--target=thumbv7em-none-eabi", "-mthumb"),
    default_processor="-mcpu=cortex-m4",
    # C computes with floats in software, since the model has the floating-point registers only as storage.
    c_flags=("-mfloat-abi=soft",),
    assembly_flags=("-mfloat-abi=softfp",),
    comment_mark="@",
    musl_name="arm",
    memory_routines="memory_thumb.S",
    endless_trap="udf #0; b . - 2; udf #0; udf #0",
    call_relocations=frozenset({10}),  # R_ARM_THM_CALL
    jump_relocations=frozenset({30, 51, 52, 102, 103}),  # R_ARM_THM_JUMP24, JUMP19, JUMP6, JUMP11 and JUMP8
    no_way_on=_last_statement(
        r"(b|bx|bkpt|tb[bh]|(?:pop|ldm(?:ia|fd|db|ea)?)(?=[^;]*\b(?:pc|r15)\s*\})"
        r"|(?:ldr|mov|add)(?=(?:\.[nw])?\s+(?:pc|r15)\s*,))(?:\.[nw])?(?:\{[^;:]*)?"
    ),
    leaves_assembly=re.compile(
        r"\b(?:(?:bl?x?)(?:eq|ne|c[sc]|h[si]|l[oste]|mi|pl|v[sc]|g[et]|al)?|pc|r15)\b|\.include\b",
        re.IGNORECASE,
    ),
    typical_assembly=_any_statement(r"\.syntax|\.thumb(?:_func)?|bkpt|bx|(?:eor|orr|ldr|str)\S*\s+r\d+"),
)

TARGETS = (RV32_TARGET, THUMB2_TARGET)


def target_of(architecture: str) -> Target:
    """Returns the target of an architecture, and refuses a name that is none."""
    name = instruction_set(architecture).name
    return next(target for target in TARGETS if target.architecture == name)
