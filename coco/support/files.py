"""Reads users' files as editors and shells save them."""

from __future__ import annotations

import codecs
import hashlib
import io
from pathlib import Path

from coco.support.errors import CocoError
from coco.support.reads import note_read

_GZIP_MAGIC = b"\x1f\x8b"
_CHUNK_BYTES = 1 << 16


def read_bytes(path: Path, what: str, limit: int) -> bytes:
    """Returns a file's content without a byte order mark. UTF-16 becomes UTF-8, and gzip is unpacked.

    `what` names the file in errors, as in "label file". More than `limit` bytes, packed or unpacked, are an
    error. The file is entered in the ledger of reads.
    """
    try:
        size = path.stat().st_size
        with path.open("rb") as file:
            content = read_at_most(file, limit + 1, expected=size) if size <= limit else b""
    except OSError as error:
        raise CocoError(f"cannot read the {what}: {error.strerror}", path) from error
    note_read(path, hashlib.sha256(content).hexdigest())
    if content.startswith(_GZIP_MAGIC):
        content = _unpacked(content, limit + 1, path)
    if max(size, len(content)) > limit:
        raise CocoError(f"the {what} is larger than the limit of {limit >> 20} MiB", path)
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", errors="replace").encode()
    return content.removeprefix(codecs.BOM_UTF8)


def read_text(path: Path, what: str, limit: int) -> str:
    """Returns what `read_bytes` does as text, with every kind of line break as a newline."""
    text = read_bytes(path, what, limit).decode(errors="replace")
    if "\r" not in text:
        return text
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_at_most(stream: io.BufferedIOBase, most: int, expected: int) -> bytes:
    """Returns up to `most` bytes. `stream.read(most)` would reserve them all, however few there are.

    A file of the `expected` size takes one read. A pipe, whose size is unknown, takes several.
    """
    chunks = []
    remaining = most
    wanted = min(expected + 1, remaining)
    while wanted:
        chunk = stream.read(wanted)
        chunks.append(chunk)
        if len(chunk) < wanted:
            break
        remaining -= wanted
        wanted = min(_CHUNK_BYTES, remaining)
    return b"".join(chunks)


def _unpacked(content: bytes, most: int, path: Path) -> bytes:
    import gzip
    import zlib

    try:
        return read_at_most(gzip.GzipFile(fileobj=io.BytesIO(content)), most, expected=len(content))
    except (OSError, EOFError, zlib.error) as error:
        raise CocoError("the compressed file is truncated or damaged", path) from error
