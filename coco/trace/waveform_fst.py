"""Turns an FST file into VCD text, in a process of its own: damage can crash the decoder."""

from __future__ import annotations

import resource
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from coco import _kernel
from coco.support.errors import CocoError
from coco.support.monitor import Monitor
from coco.support.processes import run_logged
from coco.support.reads import note_file

_MAGIC = (b"\0" * 7 + b"\1\x49", b"\xfe\0\0\0")  # the header block, or the wrapper of a packed file
_MOST_MEMORY = 8 << 30
_TOO_LARGE = "too large"


def is_fst(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            return file.read(9).startswith(_MAGIC)
    except OSError:
        return False


def fst_as_vcd(path: Path, limit: int, monitor: Monitor) -> str:
    """Returns the trace as VCD, which may have `limit` bytes. The child process runs this very module."""
    note_file(path)
    with TemporaryDirectory(prefix="coco-") as folder:
        vcd = Path(folder, "trace.vcd")
        log = Path(folder, "log.txt")
        command = [sys.executable, "-P", "-m", __name__, str(path), str(vcd), str(limit)]
        status = run_logged(command, log, "Reading the trace", monitor)
        if status == 0:
            note_file(path)  # again, so that an edit meanwhile shows
            return vcd.read_text("utf-8", errors="replace")
        if _TOO_LARGE in log.read_text(errors="replace"):
            raise CocoError(f"unpacked, the trace is larger than the limit of {limit >> 20} MiB", path)
    raise CocoError("the trace is truncated or damaged, or the simulator did not close it", path)


def _lower_limit(kind: int, most: int) -> None:
    """Limits a resource. A lower limit that the user has set stays, since a process may not raise it."""
    current, _ = resource.getrlimit(kind)
    if current == resource.RLIM_INFINITY or most < current:
        resource.setrlimit(kind, (most, most))


if __name__ == "__main__":
    fst_path, vcd_path, most_bytes = sys.argv[1:]
    _lower_limit(resource.RLIMIT_FSIZE, int(most_bytes))
    _lower_limit(resource.RLIMIT_DATA, _MOST_MEMORY)
    _kernel.fst_to_vcd(fst_path, vcd_path)
