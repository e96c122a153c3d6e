"""Builds the parts of the C library and of the compiler's support routines that a program needs.

They come from ziglang, which holds some as Zig and the rest as musl's C. Only what works without an operating
system is supplied. Each part is built when a program first needs it, and kept in the cache.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from coco.program.annotations.comments import Dialect
from coco.program.loading.flags import SECTION_FLAGS, header_flags, target_flags
from coco.program.loading.objects import ObjectFile
from coco.program.loading.processors import Processor
from coco.program.targets import THUMB2_TARGET, Target
from coco.program.toolchain import RUNTIME, clang_error, run_tool
from coco.support.cache import cached_folder
from coco.support.installed import zig_folder
from coco.support.monitor import Monitor

_STAGE = "Building the C library"
_EXPORT = re.compile(r'(?:symbol|@export)\([^;"]*"(\w+)"')
_ZIG_MODULES = ("c", "compiler_rt")
_JUMP_SYMBOLS = {"setjmp", "_setjmp", "longjmp", "_longjmp"}
_HEAP_SYMBOLS = {
    *("malloc", "calloc", "realloc", "reallocarray", "free", "aligned_alloc", "memalign", "posix_memalign"),
    *("__errno_location", "___errno_location"),
}

# The modules of Zig's part of the C library that make no system call.
_PURE_ZIG_MODULES = (
    "ctype",
    "inttypes",
    "math",
    "search",
    "stdlib",
    "stdlib/*",
    "string",
    "strings",
    "wchar",
)

# The sources of musl that make no system call. Each defines the symbol that it is named after.
_PURE_MUSL_SOURCES = (
    *("math/*.c", "stdlib/*.c", "ctype/*.c"),
    *("stdio/sprintf.c", "stdio/snprintf.c", "stdio/vsprintf.c", "stdio/vsnprintf.c", "stdio/vfprintf.c"),
    *("stdio/sscanf.c", "stdio/vsscanf.c", "stdio/vfscanf.c", "stdio/__to*.c", "stdio/__uflow.c"),
)
_OTHER_MUSL_SYMBOLS = {
    "math/exp_data.c": ("__exp_data",),
    "math/exp2f_data.c": ("__exp2f_data",),
    "math/pow_data.c": ("__pow_log_data",),
    "math/powf_data.c": ("__powf_log2_data",),
    "math/lgamma_r.c": ("__lgamma_r",),
    "math/lgammaf_r.c": ("__lgammaf_r",),
    "math/signgam.c": ("__signgam",),
    "fenv/fenv.c": ("fegetround", "feclearexcept", "feraiseexcept", "fetestexcept"),
    "internal/floatscan.c": ("__floatscan",),
    "internal/intscan.c": ("__intscan",),
    "internal/shgetc.c": ("__shgetc", "__shlim"),
    "stdio/fwrite.c": ("__fwritex",),
    "stdlib/strtod.c": ("strtof", "strtold"),
}
_MUSL_INCLUDES = ("arch/{machine}", "arch/generic", "src/include", "src/internal", "include")


class CLibrary:
    """The library is built for one processor of the target.

    `defines` are the user's macros, one of which may set the size of the heap.
    """

    def __init__(
        self, target: Target, processor: Processor, defines: Sequence[str], monitor: Monitor
    ) -> None:
        self._target = target
        self._processor = processor
        self._heap_flags = [f"-D{define}" for define in defines if define.startswith("COCO_HEAP_BYTES=")]
        self._monitor = monitor
        self._parts: set[Path] = set()

    @property
    def parts(self) -> list[Path]:
        """The object files for the symbols supplied so far. Zig's come last, to yield to the others."""
        return sorted(self._parts, key=lambda path: (path.stem in _ZIG_MODULES, path.name))

    def supply(self, name: str) -> bool:
        """Adds the object file that defines a symbol to the parts. Returns whether there is one."""
        path = self._candidate(name)
        if path is None:
            return False
        symbols = ObjectFile(path.read_bytes()).exported
        if name not in symbols:
            return False
        self._parts.add(path)
        if "malloc" in symbols and name not in _HEAP_SYMBOLS:  # Zig's asks the system for memory.
            self.supply("malloc")
        return True

    def _candidate(self, name: str) -> Path | None:
        if name in _HEAP_SYMBOLS:
            return self._compiled(RUNTIME / "heap.c", self._heap_flags)
        if name in _JUMP_SYMBOLS:
            return self._compiled(self._jump_source(name), ())
        architecture, abi = self._processor.zig_architecture, self._processor.zig_abi
        if name in _support_names():
            return self._zig_object(
                "compiler_rt", ["-target", f"{architecture}-freestanding-{abi or 'none'}"]
            )
        if name in _zig_library_names():
            return self._zig_object("c", ["-target", f"{architecture}-linux-musl{abi}", "-lc"])
        if name in _musl_sources():
            machine = self._target.musl_name
            includes = [f"-I{_musl() / folder.format(machine=machine)}" for folder in _MUSL_INCLUDES]
            return self._compiled(_musl_sources()[name], ["-std=c99", "-D_XOPEN_SOURCE=700", *includes])
        return None

    def _jump_source(self, name: str) -> Path:
        if self._target is THUMB2_TARGET:
            return RUNTIME / "jumps_thumb.S"
        return _musl() / "src" / "setjmp" / self._target.musl_name / f"{name.removeprefix('_')}.S"

    def _compiled(self, source: Path, own_flags: Sequence[str]) -> Path:
        """Returns the object file of a source in C or assembly."""
        machine = [*target_flags(Dialect.C, self._target), *self._processor.clang_flags]
        flags = [*machine, "-O2", "-ffreestanding", "-w", *SECTION_FLAGS, *own_flags]
        arguments = [*flags, *header_flags(self._target), "-Qunused-arguments", "-c", str(source), "-o"]
        output = f"{source.stem}.o"

        def build(folder: Path) -> None:
            self._run("clang", [*arguments, folder / output], source)

        return self._cached([source.read_bytes(), *flags], build) / output

    def _zig_object(self, module: str, target: Sequence[str]) -> Path:
        source = zig_folder() / "lib" / f"{module}.zig"
        processor = self._processor.zig_name
        flags = [*target, "-mcpu", processor, "-OReleaseFast", "-fstrip", "-fsingle-threaded", *SECTION_FLAGS]
        flags += ["-fno-builtin", "-fno-compiler-rt"]  # or else a routine may become a call of itself

        def build(folder: Path) -> None:
            with TemporaryDirectory(prefix="coco-") as scratch:
                caches = ["--cache-dir", scratch, "--global-cache-dir", scratch]
                self._run("build-obj", [source, *flags, *caches, f"-femit-bin={folder / module}.o"], source)

        return self._cached([module, *flags], build) / f"{module}.o"

    def _cached(self, recipe: Sequence[str | bytes], build: Callable[[Path], None]) -> Path:
        """Returns the cache's folder for a recipe, whose key must not say where ziglang is installed."""
        key = [os.fsencode(part).replace(os.fsencode(zig_folder()), b"") for part in recipe]
        return cached_folder("c-library", [_toolchain_version(), *key], build, self._monitor)

    def _run(self, tool: str, arguments: Sequence[str | Path], source: Path) -> None:
        result = run_tool(tool, arguments, str(source), self._monitor, _STAGE)
        if result.returncode:
            raise clang_error(result.stderr, str(source))


@cache
def _toolchain_version() -> str:
    from importlib.metadata import version

    return version("ziglang")


def _musl() -> Path:
    return zig_folder() / "lib" / "libc" / "musl"


@cache
def _musl_sources() -> dict[str, Path]:
    """Returns the source of each symbol that musl supplies."""
    root = _musl() / "src"
    sources = {path.stem: path for pattern in _PURE_MUSL_SOURCES for path in root.glob(pattern)}
    for file, names in _OTHER_MUSL_SYMBOLS.items():
        sources.update(dict.fromkeys(names, root / file))
    return sources


@cache
def _support_names() -> set[str]:
    return _names_in(["compiler_rt.zig", "compiler_rt/*.zig"])


@cache
def _zig_library_names() -> set[str]:
    return _names_in([f"c/{module}.zig" for module in _PURE_ZIG_MODULES])


def _names_in(patterns: Iterable[str]) -> set[str]:
    """Returns the symbols that Zig sources may export, so that no other name costs a build."""
    names = set()
    for pattern in patterns:
        for path in (zig_folder() / "lib").glob(pattern):
            names.update(_EXPORT.findall(path.read_text("utf-8")))
    return names
