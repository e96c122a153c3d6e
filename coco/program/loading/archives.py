"""Reads the object files and static libraries that another toolchain has built."""

from __future__ import annotations

import os
import struct
from collections.abc import Iterator

from coco.program.elf import DAMAGE, ELF_MAGIC, check_code, open_elf
from coco.program.inputs import Inputs
from coco.program.loading.objects import ObjectFile
from coco.program.targets import Target
from coco.support.errors import CocoError

_REGULAR, _THIN = b"!<arch>\n", b"!<thin>\n"  # A thin archive only names the files of its members.
_MEMBER = struct.Struct("16s32x10s2s")  # a header: the name, the size, and a closing mark
_LONG_NAMES = "//"
_INDEXES = ("/", "/SYM64/")
_BSD_NAME = "#1/"
_BITCODE_MAGIC = b"BC\xc0\xde"
_RELOCATABLE = (b"\1\0", b"\0\1")  # an ELF file's type, in either byte order


def is_archive(data: bytes) -> bool:
    return data.startswith((_REGULAR, _THIN))


def is_object(data: bytes) -> bool:
    return data.startswith(_BITCODE_MAGIC) or (data.startswith(ELF_MAGIC) and data[16:18] in _RELOCATABLE)


def check_object(data: bytes, name: str, target: Target) -> None:
    """Refuses an object file that holds no machine code for the target."""
    without_code = "the object file was built with -flto, and holds no machine code; build it without"
    if data.startswith(_BITCODE_MAGIC):
        raise CocoError(without_code, name)
    try:
        check_code(open_elf(data), name, target)
        file = ObjectFile(data)
        list(file.references())
    except DAMAGE as error:
        raise CocoError(f"the object file is damaged: {error}", name) from None
    if "__gnu_lto_slim" in file.defined:
        raise CocoError(without_code, name)


def members(data: bytes, archive: str, inputs: Inputs) -> list[tuple[str, bytes]]:
    """Returns the object files in an archive, each with a name such as `libaes.a(sbox.o)`."""
    try:
        found = list(_members(data, archive, inputs))
    except (ValueError, struct.error) as error:
        raise CocoError(f"the static library is damaged: {error}", archive) from None
    return [(f"{archive}({name})", contents) for name, contents in found if is_object(contents)]


def _members(data: bytes, archive: str, inputs: Inputs) -> Iterator[tuple[str, bytes]]:
    long_names = b""
    position = len(_REGULAR)
    while position < len(data):
        raw_name, raw_size, mark = _MEMBER.unpack_from(data, position)
        name, size = os.fsdecode(raw_name).rstrip(), int(raw_size)
        position += _MEMBER.size
        is_table = name == _LONG_NAMES or name in _INDEXES
        is_inside = is_table or data.startswith(_REGULAR)
        if mark != b"`\n" or size < 0 or (is_inside and position + size > len(data)):
            raise ValueError("a member is cut short")
        contents = b""
        if is_inside:
            contents = data[position : position + size]
            position += size + size % 2

        if name == _LONG_NAMES:
            long_names = contents
        elif name.startswith(_BSD_NAME):  # The name stands in front of the contents.
            length = int(name.removeprefix(_BSD_NAME))
            yield os.fsdecode(contents[:length].rstrip(b"\0")), contents[length:]
        elif not is_table:
            name = _full_name(name, long_names)
            if not is_inside:
                contents = inputs.read_bytes(os.path.join(os.path.dirname(archive), name))
            yield name, contents


def _full_name(name: str, long_names: bytes) -> str:
    """Returns a member's name. A header's `/12` stands for the one at offset 12 in the table."""
    if name.startswith("/"):
        offset = int(name.strip("/ "))
        name = os.fsdecode(long_names[offset:].partition(b"\n")[0])
    return name.removesuffix("/")
