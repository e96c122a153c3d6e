"""Stands in for the C++ compiler while Verilator's output is built, and caches each object file.

The preprocessor runs every time, and its output is the key. What is compiled is that very output, so an
object depends on no header that the key lacks. Verilator's makefiles call this module as their OBJCACHE.
"""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from coco.support.cache import cache_root, cached_folder

_SCRIPT = "object_cache.sh"
_OBJECT = "unit.o"
_READ_BY_ASSEMBLER = (b".incbin", b".include")
"""These directives read a file that the preprocessor does not see."""


def make_argument(scratch: Path) -> str:
    """Returns the argument with which `make`, run in this folder, compiles through the cache."""
    variables = {
        "COCO_CACHE": str(cache_root()),
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
    }
    assignments = [f"{name}={value}" for name, value in variables.items()]
    command = ["env", *assignments, sys.executable, "-m", __name__]
    (scratch / _SCRIPT).write_bytes(os.fsencode(f'exec {shlex.join(command)} "$@"\n'))
    return f"OBJCACHE=sh {_SCRIPT}"


def compile_cached(command: Sequence[str]) -> None:
    """Carries out a compiler's command. Any but `... -c -o OBJECT SOURCE.cpp` runs as it is."""
    if not _makes_one_object(command):
        subprocess.run(command, check=True)
        return
    *compiler, _, _, target, source = command
    # With -v, the compiler also prints its version, its target, and the options that it really uses.
    preprocessing = subprocess.run([*compiler, "-E", "-v", source], capture_output=True)
    text = preprocessing.stdout
    if preprocessing.returncode or any(directive in text.lower() for directive in _READ_BY_ASSEMBLER):
        subprocess.run(command, check=True)
        return

    def build(folder: Path) -> None:
        preprocessed = Path(target).with_suffix(".ii")
        preprocessed.write_bytes(text)
        subprocess.run([*compiler, "-c", "-o", target, preprocessed], check=True)
        shutil.copyfile(target, folder / _OBJECT)

    toolchain = preprocessing.stderr.replace(os.getcwdb(), b".")
    entry = cached_folder("objects", [*compiler, toolchain, text], build)
    shutil.copyfile(entry / _OBJECT, target)


def _makes_one_object(command: Sequence[str]) -> bool:
    return (
        list(command[-4:-2]) == ["-c", "-o"] and command[-2].endswith(".o") and command[-1].endswith(".cpp")
    )


if __name__ == "__main__":
    try:
        compile_cached(sys.argv[1:])
    except subprocess.CalledProcessError:
        sys.exit(1)  # The compiler has said why.
