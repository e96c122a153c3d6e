"""The cache keeps folders of built files, and finds them again by the content that they were built from.

An entry is built aside and renamed into place with a list of its files' checksums, so a reader sees
all of it or none. Nothing in a key or an entry names a path, so the cache may move between machines.

Beside the folders lie records: JSON values that may be replaced, and that cost only time if lost.
"""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from coco.support.errors import CocoError
from coco.support.monitor import SILENT, Monitor

_MANIFEST = ".checksums.json"
_POLL_SECONDS = 0.1
_spares: list[TemporaryDirectory[str]] = []
"""The stand-in for a cache that cannot be written. There is at most one, made when it is first needed."""


class _Unwritable(Exception):
    """The cache takes no new entry."""


def cache_root() -> Path:
    """Returns the folder that COCO_CACHE names, or else the user's usual place for caches."""
    if named := os.environ.get("COCO_CACHE"):
        return Path(named).expanduser().absolute()
    import platformdirs

    return platformdirs.user_cache_path("coco")


def content_key(parts: Iterable[str | bytes]) -> str:
    """Returns a hash of the parts and of the borders between them."""
    digest = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogateescape") if isinstance(part, str) else part
        digest.update(len(data).to_bytes(8, "little"))
        digest.update(data)
    return digest.hexdigest()[:32]


def cached_folder(
    kind: str, key_parts: Iterable[str | bytes], build: Callable[[Path], None], monitor: Monitor = SILENT
) -> Path:
    """Returns the folder that `build` fills for this key, which is also the folder's name.

    `build` is called only if no intact entry exists. It gets an empty folder that is moved afterwards.
    If the cache cannot be written, the entry goes into a spare one that ends with this process.
    """
    name = Path(kind, content_key(key_parts))
    entry = cache_root() / name
    if _is_intact(entry):
        return entry
    try:
        return _build_once(entry, build, monitor)
    except _Unwritable as error:
        cause = str(error)
    try:
        return _build_once(_spare_root(cause) / name, build, monitor)
    except (_Unwritable, OSError) as error:
        raise CocoError(f"{cause}; set COCO_CACHE to a writable folder") from error


def has_entry(kind: str, key_parts: Iterable[str | bytes]) -> bool:
    """Returns whether the cache has a folder for this key."""
    return (cache_root() / kind / content_key(key_parts)).is_dir()


def is_cached(path: str | Path) -> bool:
    """Returns whether a file lies in the cache or in its spare, and so is none of the user's."""
    roots = [cache_root(), *(Path(spare.name) for spare in _spares)]
    real_roots = [Path(os.path.realpath(root)) for root in roots]
    return any(Path(path).is_relative_to(root) for root in roots + real_roots)


def read_record(kind: str, key_parts: Iterable[str | bytes]) -> Any:
    """Returns the value that `write_record` last stored under this key, or None."""
    try:
        record = json.loads(_record_path(kind, key_parts).read_bytes())
        is_intact = record["checksum"] == _record_checksum(record["value"])
    except (OSError, ValueError, LookupError, TypeError):
        return None
    return record["value"] if is_intact else None


def write_record(kind: str, key_parts: Iterable[str | bytes], value: object) -> None:
    """Stores a JSON value, unless the cache cannot take it."""
    path = _record_path(kind, key_parts)
    draft = _draft_path(path)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_text(json.dumps({"value": value, "checksum": _record_checksum(value)}))
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def _record_path(kind: str, key_parts: Iterable[str | bytes]) -> Path:
    return cache_root() / kind / f"{content_key(key_parts)}.json"


def _record_checksum(value: object) -> str:
    return content_key([json.dumps(value)])


def _draft_path(path: Path) -> Path:
    """Returns a name beside `path` to build under.

    The name is new each time, because the compiler of a killed run may still write to the old one.
    """
    return path.with_suffix(f".{os.urandom(4).hex()}.partial")


def _build_once(entry: Path, build: Callable[[Path], None], monitor: Monitor) -> Path:
    """Builds the entry, unless another run did so while this one waited for the lock."""
    with _locked(entry, monitor):
        if not _is_intact(entry):
            _build_aside(entry, build)
    return entry


def _spare_root(cause: str) -> Path:
    """Returns the spare cache. The first call makes it, and warns with `cause`."""
    import logging

    if not _spares:
        _spares.append(TemporaryDirectory(prefix="coco-cache-"))
        logging.getLogger("coco").warning("%s, so what this run builds is not kept", cause)
    return Path(_spares[0].name)


def _checksums(folder: Path, names: Iterable[str]) -> dict[str, int]:
    return {name: zlib.crc32((folder / name).read_bytes()) for name in names}


def _is_intact(entry: Path) -> bool:
    """Returns whether the entry exists, and each file in its manifest still has its checksum."""
    try:
        recorded = json.loads((entry / _MANIFEST).read_bytes())
        return isinstance(recorded, dict) and recorded == _checksums(entry, recorded)
    except (OSError, ValueError):
        return False


@contextmanager
def _writing_cache() -> Iterator[None]:
    """Turns an `OSError` within the block into `_Unwritable`."""
    try:
        yield
    except OSError as error:
        raise _Unwritable(f"{cache_root()}: cannot write the cache ({error.strerror})") from error


@contextmanager
def _locked(entry: Path, monitor: Monitor) -> Iterator[None]:
    """Holds the entry's lock within the block. The monitor may stop the wait for it."""
    import filelock

    lock = filelock.FileLock(entry.with_suffix(".lock"))
    while not lock.is_locked:
        with _writing_cache():
            entry.parent.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire(timeout=_POLL_SECONDS)
            except filelock.Timeout:
                monitor.tick("Waiting for another run's build")
    try:
        yield
    finally:
        lock.release()


def _build_aside(entry: Path, build: Callable[[Path], None]) -> None:
    """Builds in a draft folder, adds the manifest, and renames the folder into place."""
    aside = _draft_path(entry)
    with _writing_cache():
        for abandoned in entry.parent.glob(f"{entry.name}.*.partial"):
            shutil.rmtree(abandoned, ignore_errors=True)
        aside.mkdir()
    try:
        build(aside)
        with _writing_cache():
            names = [path.relative_to(aside).as_posix() for path in aside.rglob("*") if path.is_file()]
            (aside / _MANIFEST).write_text(json.dumps(_checksums(aside, names)))
            if entry.is_dir():
                shutil.rmtree(entry)
            entry.unlink(missing_ok=True)
            aside.rename(entry)
    finally:
        shutil.rmtree(aside, ignore_errors=True)
