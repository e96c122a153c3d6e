"""Reads users' files as editors and shells save them."""

from __future__ import annotations

import codecs
import hashlib
from pathlib import Path

from coco.support.errors import CocoError
from coco.support.reads import note_read

_GZIP = b"\x1f\x8b"


def read_bytes(path: Path, what: str, limit: int) -> bytes:
    """The content without a byte order mark. UTF-16 becomes UTF-8, and gzip is unpacked."""
    try:
        size = path.stat().st_size
        with path.open("rb") as file:
            content = file.read(limit + 1) if size <= limit else b""
    except OSError as error:
        raise CocoError(f"cannot read the {what}: {error.strerror}", path) from error
    note_read(path, hashlib.sha256(content).hexdigest())
    if content.startswith(_GZIP):
        content = _unpacked(content, limit + 1, path)
    if max(size, len(content)) > limit:
        raise CocoError(f"the {what} is larger than the limit of {limit >> 20} MiB", path)
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", errors="replace").encode()
    return content.removeprefix(codecs.BOM_UTF8)


def read_text(path: Path, what: str, limit: int) -> str:
    """Likewise, with every kind of line break as a newline."""
    text = read_bytes(path, what, limit).decode(errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _unpacked(content: bytes, most: int, path: Path) -> bytes:
    import gzip
    import io
    import zlib

    try:
        return gzip.GzipFile(fileobj=io.BytesIO(content)).read(most)
    except (OSError, EOFError, zlib.error) as error:
        raise CocoError("the compressed file is truncated or damaged", path) from error
