"""The record of which files a build read, and what they held."""

from __future__ import annotations

import hashlib
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from coco.program.source_files import decode_text, read_bytes
from coco.program.toolchain import RUNTIME
from coco.support.errors import CocoError
from coco.support.installed import zig_folder


class Inputs:
    """Reads the user's files for a build, and keeps the SHA-256 of each."""

    def __init__(self) -> None:
        self.digests: dict[str, str] = {}  # by the first spelling of each path
        self._spellings: dict[str, str] = {}  # by real path

    def read_bytes(self, name: str) -> bytes:
        """Returns a file's bytes. A second reading must find the same, or no digest would fit the build."""
        data = read_bytes(name)
        digest = hashlib.sha256(data).hexdigest()
        spelling = self._spellings.setdefault(os.path.realpath(name), name)
        if self.digests.setdefault(spelling, digest) != digest:
            raise CocoError("the file changed while the program was being built", name)
        return data

    def record(self, name: str) -> None:
        """Keeps the digest of a file that a tool reads for itself."""
        self.read_bytes(name)

    def read_text(self, name: str) -> str:
        return decode_text(self.read_bytes(name), name)


def is_supplied(name: str) -> bool:
    """Says whether a file is part of coco's runtime or of the toolchain's headers."""
    path = Path(name).resolve()
    return path.is_relative_to(RUNTIME.resolve()) or path.is_relative_to(zig_folder().resolve())


def expand_flags(flags: Sequence[str], inputs: Inputs) -> Iterator[str]:
    """Yields the flags, with each response file, `@FILE`, replaced by those in it.

    Any other file that a flag names, such as a profile or a configuration, is recorded as an input.
    """
    for flag in response_flags(flags, inputs):
        if not flag.startswith(("-D", "-U")):
            for value in re.split("[=,]@?", flag):
                if os.path.isfile(value):
                    inputs.record(value)
        yield flag


def response_flags(
    flags: Sequence[str], inputs: Inputs, folder: str = "", parents: tuple[str, ...] = ()
) -> Iterator[str]:
    """Yields the flags, with each response file, which is named from `folder`, replaced by those in it.

    `parents` are the response files that led to these flags.
    """
    for flag in flags:
        if not flag.startswith("@"):
            yield flag
            continue
        name = os.path.join(folder, flag[1:])
        if os.path.realpath(name) in parents:
            raise CocoError("the response file names itself", name)
        try:
            inner = shlex.split(inputs.read_text(name))
        except ValueError as error:
            raise CocoError(f"cannot read the flags in the response file: {error}", name) from None
        yield from response_flags(inner, inputs, folder, (*parents, os.path.realpath(name)))
