"""Reads and writes the source text of a program, byte for byte.

A source is read, marked and written out again for the compiler, which must see the user's own bytes in every
string literal. So bytes that are not UTF-8 survive the trip, and only the line ends and a byte order mark
change. `support/files.py` and `support/writing.py` serve all other files: they replace or escape what they
cannot encode, which would change a program.
"""

from __future__ import annotations

import os
import re
from pathlib import Path

from coco.support.errors import CocoError
from coco.support.files import read_at_most

MAX_FILE_BYTES = 64 << 20


def read_bytes(name: str) -> bytes:
    try:
        with open(name, "rb") as file:
            data = read_at_most(file, MAX_FILE_BYTES + 1, expected=os.fstat(file.fileno()).st_size)
    except OSError as error:
        raise CocoError(f"cannot read the file: {error.strerror}", name) from None
    if len(data) > MAX_FILE_BYTES:
        raise CocoError(f"the file is larger than the limit of {MAX_FILE_BYTES >> 20} MiB", name)
    return data


def read_text(name: str) -> str:
    return decode_text(read_bytes(name), name)


def decode_text(data: bytes, name: str) -> str:
    """Returns the text with plain line ends. Bytes that are not UTF-8 survive `write_text`."""
    text = data.decode("utf-8-sig", "surrogateescape")
    if "\0" in text:
        raise CocoError("this is not a text file in UTF-8", name)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def shown_lines(name: str | Path) -> list[str]:
    """Returns the lines of a file to show in a report, or no lines if it is gone or is not text."""
    try:
        text = read_text(str(name)) if os.path.isfile(name) else ""
    except CocoError:
        return []
    text = text.encode(errors="surrogateescape").decode(errors="replace")
    return text.removesuffix("\n").split("\n") if text else []


def write_text(path: Path, text: str) -> None:
    path.write_bytes(text.encode("utf-8", "surrogateescape"))


def c_line(file: str, line: int) -> str:
    """Returns an assembly comment that quotes a line of C, or an empty string if that line has no code."""
    lines = shown_lines(file)
    if not 1 <= line <= len(lines):
        return ""
    before_comment = re.split(r"//|/\*", lines[line - 1])[0]
    code = " ".join(before_comment.split()).rstrip("\\")
    return f"// {Path(file).name}:{line}  {code}" if code else ""
