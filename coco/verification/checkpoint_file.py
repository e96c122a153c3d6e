"""The file from which a stopped proof resumes. It is a ZIP archive, whose checksums show any damage."""

from __future__ import annotations

import io
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from coco.support.errors import CocoError
from coco.support.writing import write_bytes

Method = Literal["domains", "engine"]

_HEAD, _STATE = "checkpoint.json", "state.bin"
_START_ANEW = "delete it to start anew, or name another file"


class Saved(NamedTuple):
    """This is a proof of a run's first cycles."""

    method: Method
    cycles: int
    settled: Mapping[str, int]  # as in a report
    state: bytes  # the kernel's


class CheckpointFile:
    """A file serves one run. Its `identity` has a digest of each thing that the proof rests on, by name."""

    def __init__(self, path: Path, identity: Mapping[str, str]) -> None:
        self.path, self._identity = path, identity

    def read(self) -> Saved | None:
        """Returns None if there is no file yet. Refuses any file that this run has not written."""
        if not self.path.exists():
            return None
        try:
            with zipfile.ZipFile(self.path) as archive:
                head = json.loads(archive.read(_HEAD))
                self._require_same_run(head["identity"])
                return Saved(head["method"], head["cycles"], head["settled"], archive.read(_STATE))
        except OSError as error:
            raise CocoError(f"cannot read the checkpoint: {error.strerror}", self.path) from error
        except (zipfile.BadZipFile, EOFError, KeyError, RuntimeError, TypeError, ValueError) as error:
            raise self.damaged() from error

    def damaged(self) -> CocoError:
        return CocoError(f"this is no checkpoint, or a damaged one; {_START_ANEW}", self.path)

    def _require_same_run(self, identity: Mapping[str, str]) -> None:
        for name, digest in self._identity.items():
            if identity[name] != digest:
                raise CocoError(f"the checkpoint was made with {name}; {_START_ANEW}", self.path)

    def write(self, saved: Saved) -> None:
        head = {
            "identity": self._identity,
            "method": saved.method,
            "cycles": saved.cycles,
            "settled": saved.settled,
        }
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            archive.writestr(_HEAD, json.dumps(head))
            archive.writestr(_STATE, saved.state)
        write_bytes(self.path, content.getvalue(), "checkpoint")
