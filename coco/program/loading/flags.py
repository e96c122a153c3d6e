"""The flags with which clang builds a source file."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from itertools import pairwise

from coco.program.annotations.comments import Dialect
from coco.program.model import BuildOptions
from coco.program.targets import RV32_TARGET, Target
from coco.program.toolchain import RUNTIME
from coco.support.errors import CocoError
from coco.support.installed import zig_folder

DIALECTS = {".c": Dialect.C, ".S": Dialect.ASSEMBLY_WITH_CPP, ".s": Dialect.ASSEMBLY}

_OUTPUT_FLAGS = ("-g", "-fdebug-compilation-dir=.", "-fno-color-diagnostics", "-fno-crash-diagnostics")
# Without the last flag, clang turns a static variable that nothing writes into a constant, label and all.
_C_FLAGS = ("-O2", "-ffreestanding", "-fomit-frame-pointer", "-fkeep-persistent-storage-variables")
_ONE_THREAD_FLAGS = ("-D__thread=", "-D_Thread_local=")  # A run has one thread, and nothing sets up tp.
SECTION_FLAGS = ("-ffunction-sections", "-fdata-sections")  # so that the linker can drop what is not used
# Published C often has these faults, at which compilers only warned until a few years ago.
_LENIENT_FLAGS = tuple(
    f"-Wno-error={fault}"
    for fault in (
        *("implicit-function-declaration", "implicit-int", "int-conversion", "return-mismatch"),
        *("incompatible-pointer-types", "incompatible-function-pointer-types"),
    )
)
_LINKER_FLAG = re.compile(r"-(?:T|L|l|Wl,|Xlinker|flto)")
_DEFINE = re.compile(r"[A-Za-z_]\w*(?:\(.*?\))?(?:=.*)?")


def check_options(options: BuildOptions) -> None:
    """Refuses options that clang would ignore or misread."""
    for flag in options.cflags:
        if _LINKER_FLAG.match(flag):
            raise CocoError(
                f"--cflags cannot take the linker's {flag}; link the program and pass the ELF file"
            )
    for define in options.defines:
        if not _DEFINE.fullmatch(define):
            raise CocoError(f"-D takes NAME or NAME=VALUE, not '{define}'")
    for folder in options.include_dirs:
        if not os.path.isdir(folder):
            raise CocoError("-I names a folder that does not exist", folder)


def clang_flags(dialect: Dialect, options: BuildOptions, target: Target = RV32_TARGET) -> list[str]:
    return [
        *target_flags(dialect, target, options.cflags),
        *_OUTPUT_FLAGS,
        *(_C_FLAGS + _ONE_THREAD_FLAGS + _LENIENT_FLAGS + SECTION_FLAGS if dialect is Dialect.C else ()),
        *(f"-I{folder}" for folder in options.include_dirs),
        *(f"-D{define}" for define in options.defines),
        *options.cflags,
        *header_flags(target),
        "-Qunused-arguments",
    ]


def target_flags(dialect: Dialect, target: Target, later_flags: Sequence[str] = ()) -> list[str]:
    """Returns the flags that choose the machine. An `-march` among the later flags replaces its processor."""
    flags = [*target.flags, *(target.c_flags if dialect is Dialect.C else target.assembly_flags)]
    if not any(flag.startswith("-march=") for flag in later_flags):
        flags.append(target.default_processor)
    return flags


def header_flags(target: Target = RV32_TARGET) -> list[str]:
    """Returns the flags for the headers that coco supplies: the compiler's, its own, and then musl's."""
    library = zig_folder() / "lib"
    musl = [
        library / "libc" / "include" / name for name in (f"{target.musl_name}-linux-musl", "generic-musl")
    ]
    return [f"-idirafter{folder}" for folder in (library / "include", RUNTIME / "include", *musl)]


def include_folders(flags: Sequence[str]) -> list[str]:
    """Returns the folders of `-I`, also where it is passed on with `-Wa,`."""
    words: list[str] = []
    for flag in flags:
        if flag.startswith("-Wa,"):
            words += flag.split(",")[1:]
        else:
            words.append(flag)
    folders = []
    for word, following in pairwise(words):
        if word == "-I":
            folders.append(following)
        elif word.startswith("-I"):
            folders.append(word.removeprefix("-I"))
    return folders
