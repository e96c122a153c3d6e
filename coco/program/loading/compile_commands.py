"""Reads compile_commands.json: the sources of a project, each with the flags that say what its text means."""

from __future__ import annotations

import json
import os
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from coco.program.inputs import Inputs, response_flags
from coco.program.loading.flags import DIALECTS
from coco.support.errors import CocoError

_FOLDER_FLAGS = ("-I", "-isystem", "-iquote", "-idirafter")
_FILE_FLAGS = ("-include", "-imacros")
_MACRO_FLAGS = ("-D", "-U")
_FLAGS_WITH_VALUE = (*_FOLDER_FLAGS, *_FILE_FLAGS, *_MACRO_FLAGS)
_FLAGS_WITH_IGNORED_VALUE = ("-include-pch", "-o", "-MF", "-MT", "-MQ", "-Xassembler", "-Xlinker")
_LANGUAGE_FLAGS = (
    *("-ansi", "-fcommon", "-fgnu89-inline", "-fms-extensions", "-fno-strict-aliasing", "-fwrapv"),
    *("-fno-strict-overflow", "-fpack-struct", "-fshort-enums", "-fsigned-char", "-funsigned-char"),
)
_HOST_HEADERS = Path("/usr/include")


class Command(NamedTuple):
    """A command says how a project compiles one source. Its paths hold in the current folder."""

    file: str
    flags: tuple[str, ...]  # Each is one word, such as `-Iinclude`.


def read_commands(name: str, inputs: Inputs) -> list[Command]:
    """Returns the distinct commands for C and assembly. Those for other languages are left out."""
    try:
        entries = json.loads(inputs.read_text(name))
    except json.JSONDecodeError as error:
        raise CocoError(f"this is not JSON: {error.msg}", name, error.lineno) from None
    if not isinstance(entries, list):
        raise CocoError("expected a list of compile commands, as in compile_commands.json", name)
    commands = []
    for number, entry in enumerate(entries, 1):
        try:
            file, folder, words = _fields(entry)
        except ValueError as error:
            raise CocoError(f"entry {number}: {error}", name) from None
        if Path(file).suffix in DIALECTS:
            folder = os.path.join(os.path.dirname(name), folder)
            flags = _kept_flags(list(_expanded(words, folder, inputs)), folder)
            commands.append(Command(_path(folder, file), tuple(flags)))
    if not commands:
        raise CocoError("no entry compiles C (.c) or assembly (.S or .s)", name)
    return list(dict.fromkeys(commands))


def flags_for_driver(commands: Sequence[Command]) -> list[str]:
    """Returns what a file that the commands do not list needs, to read the project's headers as they do.

    That is every folder of headers, and each other flag that all the commands for C share.
    """
    for_c = [command for command in commands if command.file.endswith(".c")] or commands
    flags = []
    for flag in dict.fromkeys(flag for command in commands for flag in command.flags):
        is_shared = all(flag in command.flags for command in for_c)
        is_standard = flag.startswith("-std=") or flag == "-ansi"
        if flag.startswith(_FOLDER_FLAGS) or (is_shared and not is_standard):
            flags.append(flag)
    return flags


def _fields(entry: Any) -> tuple[str, str, list[str]]:
    """Returns an entry's source, its working folder, and the words of its command line."""
    if not isinstance(entry, dict):
        raise ValueError("expected an object")
    for key in ("file", "directory"):
        if not isinstance(entry.get(key), str):
            raise ValueError(f"'{key}' must be a string")
    words = entry.get("arguments")
    if words is None and isinstance(entry.get("command"), str):
        words = shlex.split(entry["command"])
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        raise ValueError("expected 'arguments', a list of strings, or 'command', a string")
    if any("\0" in text for text in (entry["file"], entry["directory"], *words)):
        raise ValueError("a string holds a null character")
    return entry["file"], entry["directory"], words


def _expanded(words: Sequence[str], folder: str, inputs: Inputs) -> Iterator[str]:
    """Yields the words with those of each response file, and without the wrappers that pass a flag on."""
    for word in response_flags(words, inputs, folder):
        if word.startswith("-Wp,"):
            yield from word.split(",")[1:]
        elif word not in ("-Xclang", "-Xpreprocessor"):
            yield word


def _kept_flags(words: Sequence[str], folder: str) -> Iterator[str]:
    """Yields the flags of the language. Those for the host's processor, its output and warnings are left."""
    remaining = iter(words)
    for word in remaining:
        if word in _FLAGS_WITH_IGNORED_VALUE:
            next(remaining, None)
        elif word in _LANGUAGE_FLAGS or word.startswith(("-std=", "-fpack-struct=")):
            yield word
        elif word.startswith(_FLAGS_WITH_VALUE):
            flag = next(flag for flag in _FLAGS_WITH_VALUE if word.startswith(flag))
            value = word.removeprefix(flag) or next(remaining, "")
            yield from _with_value(flag, value, folder)


def _with_value(flag: str, value: str, folder: str) -> Iterator[str]:
    """Yields the flag joined to its value, unless that is empty or a folder of the host's own headers."""
    if not value:
        return
    path = _path(folder, value)
    if flag in _FOLDER_FLAGS:
        if not Path(path).is_relative_to(_HOST_HEADERS):
            yield flag + path
    elif flag in _FILE_FLAGS and os.path.isfile(path):
        yield flag + path
    else:
        yield flag + value


def _path(folder: str, name: str) -> str:
    """Returns the path of a name in a folder, relative to the current one if it lies within that."""
    path = Path(os.path.realpath(folder), name)
    path = Path(os.path.realpath(path.parent), path.name) if ".." in path.parts else path
    path = Path(os.path.normpath(path))
    if not path.is_relative_to(Path.cwd()):
        return str(path)
    relative = str(path.relative_to(Path.cwd()))
    return f"./{relative}" if relative.startswith(("-", "@", "=")) else relative
