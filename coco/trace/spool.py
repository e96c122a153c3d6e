"""Keeps the events of a long run in a temporary file, so that memory does not grow with the run.

The events are still an array, which maps that file. A page of a mapping counts as memory once it is touched,
so whatever passes over all events reads them from the file instead, with `in_chunks` or in the kernel.
"""

from __future__ import annotations

import mmap
import os
import tempfile
import weakref
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coco.support.errors import CocoError

BYTES_IN_MEMORY = 1 << 20
"""A spool holds back this many bytes, so a short run needs no file."""
CHUNK_EVENTS = 1 << 18


class Location(NamedTuple):
    """A location says where in a file an array of events begins."""

    descriptor: int
    byte: int


class _File:
    """A temporary file without a name. It is gone with the last reference to it, or with the process."""

    def __init__(self) -> None:
        with tempfile.TemporaryFile(prefix="coco-trace-") as file:
            self.descriptor = os.dup(file.fileno())
        weakref.finalize(self, os.close, self.descriptor)


class _Mapping(mmap.mmap):
    """A mapping that knows its file."""

    file: _File


class Spool:
    """A spool gathers events in their order."""

    def __init__(self) -> None:
        self._file: _File | None = None
        self._unwritten = bytearray()

    def append(self, events: NDArray[np.uint32]) -> None:
        self._unwritten += events.data
        if len(self._unwritten) > BYTES_IN_MEMORY:
            self._write()

    def events(self) -> NDArray[np.uint32]:
        """Returns the events so far, as an array that cannot be changed."""
        if self._file is None:
            return np.frombuffer(bytes(self._unwritten), np.uint32)
        self._write()
        mapping = _Mapping(self._file.descriptor, 0, access=mmap.ACCESS_READ)
        mapping.file = self._file
        return np.ndarray(len(mapping) // np.uint32().nbytes, np.uint32, mapping)

    def _write(self) -> None:
        try:
            self._file = self._file or _File()
            while self._unwritten:
                written = os.write(self._file.descriptor, self._unwritten)
                del self._unwritten[:written]
        except OSError as error:
            raise CocoError(
                f"cannot write the run's trace to a temporary file ({error.strerror}); "
                "set TMPDIR to a folder with more room",
                tempfile.tempdir,
            ) from error


def location_of(events: NDArray[np.uint32]) -> Location | None:
    """Returns where the events lie, if they are a spool's file or a slice of it."""
    owner: object = events
    while isinstance(owner, np.ndarray):
        owner = owner.base
    if not isinstance(owner, _Mapping) or not events.flags.c_contiguous or not len(events):
        return None
    file_start = np.frombuffer(owner, np.uint8).ctypes.data
    return Location(owner.file.descriptor, events.ctypes.data - file_start)


def in_chunks(events: NDArray[np.uint32]) -> Iterator[tuple[int, NDArray[np.uint32]]]:
    """Yields the events piece by piece, each piece with the position of its first event."""
    for first in range(0, len(events), CHUNK_EVENTS):
        chunk = events[first : first + CHUNK_EVENTS]
        if location := location_of(chunk):
            data = os.pread(location.descriptor, chunk.nbytes, location.byte)
            chunk = np.frombuffer(data, np.uint32, count=len(chunk))
        yield first, chunk
