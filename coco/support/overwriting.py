"""The overwrite guard. Every command asks it before writing, so that no command destroys a user's file."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from coco.support.errors import CocoError


def refuse_overwriting(
    outputs: Mapping[str, Path | None], inputs: Iterable[str | Path | None], *, advice: str = ""
) -> None:
    """Raises `CocoError` if an output is one of the inputs, or is the same file as another output.

    `outputs` maps each option, such as "--json", to its path. A path of None, here or among the inputs,
    stands for an option that was not given. `advice` is added to the message about an input.
    Several outputs may go to one terminal or to /dev/null.
    """
    given = {option: path for option, path in outputs.items() if path is not None}
    if not given:
        return
    input_files = {_identity(path) for path in set(inputs) if path}
    option_writing: dict[tuple[int, int] | str, str] = {}
    for option, path in given.items():
        file = _identity(path)
        if file in input_files:
            cause = f"{option} would overwrite the input '{path}'"
            raise CocoError(f"{cause}; {advice}" if advice else cause)
        if path.is_char_device():
            continue
        if file in option_writing:
            raise CocoError(f"{option_writing[file]} and {option} name the same file '{path}'")
        option_writing[file] = option


def refuse_losing_content(path: Path, advice: str, *, harmless: bytes = b"") -> None:
    """Raises `CocoError` if `path` is a file that holds anything other than `harmless`.

    This guards files that users edit after coco has written them.
    """
    try:
        if not path.is_file():
            return
        if path.stat().st_size == len(harmless) and path.read_bytes() == harmless:
            return
    except OSError as error:
        raise CocoError(f"cannot read the file: {error.strerror}", path) from error
    raise CocoError(f"'{path}' exists; {advice}")


def _identity(path: str | Path) -> tuple[int, int] | str:
    """Returns a value that is equal for all names of one file, even if the file does not exist yet."""
    real_path = os.path.realpath(path)
    try:
        status = os.stat(real_path)
    except OSError:
        return real_path
    return status.st_dev, status.st_ino
