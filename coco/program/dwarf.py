"""Reads variables, functions and their types from DWARF 2 to 5. pyelftools decodes the entries."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from elftools.dwarf.dwarf_expr import DWARFExprParser

from coco.program.c_types import CType, Function, Member, Parameter, Variable

_VOID = CType("void", "void", 0)
_POINTER_BYTES = 4
_QUALIFIERS = ("DW_TAG_volatile_type", "DW_TAG_restrict_type", "DW_TAG_atomic_type")
_STRUCTS = ("DW_TAG_structure_type", "DW_TAG_class_type")
_ORIGINS = ("DW_AT_specification", "DW_AT_abstract_origin")
_BOOLEAN, _SIGNED, _UNSIGNED = 2, (5, 6), (7, 8)  # values of DW_AT_encoding
_INLINED = (1, 3)  # values of DW_AT_inline
_ADDRESS_OPCODES = (0x03, 0xA1)  # DW_OP_addr and DW_OP_addrx
_ASSEMBLY = 0x8001  # a value of DW_AT_language


class DebugInfo:
    """The debug information of an ELF file is read one compilation unit at a time, as far as it is needed."""

    def __init__(self, elf: Any) -> None:
        self._elf = elf
        self._types: dict[Any, CType] = {}  # by entry
        self._variables: dict[int, list[Variable]] = {}  # by the offset of their unit

    def variables(self) -> Iterator[Variable]:
        """Yields the variables that lie in memory in one piece."""
        for unit in self._units():
            if unit.cu_offset not in self._variables:
                self._variables[unit.cu_offset] = list(self._variables_in(unit.get_top_DIE(), ""))
            yield from self._variables[unit.cu_offset]

    def functions(self) -> Iterator[Function]:
        """Yields the functions that C defines or declares, once for each unit that does."""
        for unit in self._units():
            if number_of(unit.get_top_DIE(), "DW_AT_language") == _ASSEMBLY:  # which knows no types
                continue
            for entry in unit.get_top_DIE().iter_children():
                if entry.tag == "DW_TAG_subprogram" and "DW_AT_name" in entry.attributes:
                    yield self._function(entry)

    @cached_property
    def _dwarf(self) -> Any:
        return self._elf.get_dwarf_info(relocate_dwarf_sections=False, follow_links=False)

    def _units(self) -> Iterator[Any]:
        if self._elf.has_dwarf_info(strict=True):
            yield from self._dwarf.iter_CUs()

    def _variables_in(self, scope: Any, prefix: str) -> Iterator[Variable]:
        for entry in scope.iter_children():
            if entry.tag == "DW_TAG_subprogram":
                yield from self._variables_in(entry, f"{name_of(entry)}.")
            elif entry.tag == "DW_TAG_lexical_block":
                yield from self._variables_in(entry, prefix)
            elif entry.tag == "DW_TAG_variable" and name_of(entry):
                address = self._address(entry)
                if address is not None:
                    yield Variable(prefix + name_of(entry), address, self._type_of(entry))

    def _address(self, variable: Any) -> int | None:
        """Returns a variable's address, unless it is on the stack, or split up, or optimised away."""
        location = variable.attributes.get("DW_AT_location")
        if location is None or not isinstance(location.value, list):
            return None
        if not location.value or location.value[0] not in _ADDRESS_OPCODES:
            return None
        (operation, address), *rest = _operations(variable, location.value)
        if operation == "DW_OP_addrx":
            address = self._dwarf.get_addr(variable.cu, address)
        match rest:
            case []:
                return int(address)
            case [("DW_OP_plus_uconst", offset)]:  # clang merges variables that are used together
                return int(address + offset)
        return None

    def _function(self, entry: Any) -> Function:
        parameters = tuple(
            Parameter(name_of(child), self._type_of(child))
            for child in entry.iter_children()
            if child.tag == "DW_TAG_formal_parameter"
        )
        is_inlined = number_of(entry, "DW_AT_inline") in _INLINED
        return Function(name_of(entry), self._type_of(entry), parameters, is_inlined)

    def _type_of(self, entry: Any) -> CType:
        """Returns the type that an entry refers to."""
        referred = _type_entry(entry)
        if referred is None:
            return _VOID
        if referred not in self._types:
            self._types[referred] = self._read_type(referred)
        return self._types[referred]

    def _read_type(self, entry: Any) -> CType:
        size = number_of(entry, "DW_AT_byte_size") or 0
        match entry.tag:
            case "DW_TAG_typedef":
                return replace(self._type_of(entry), name=name_of(entry))
            case "DW_TAG_const_type":
                return replace(self._type_of(entry), is_const=True)
            case tag if tag in _QUALIFIERS:
                return self._type_of(entry)
            case "DW_TAG_base_type":
                return _base_type(entry, size)
            case "DW_TAG_enumeration_type":
                return CType("integer", f"enum {name_of(entry)}".strip(), size)
            case "DW_TAG_pointer_type":
                return self._pointer(entry)
            case "DW_TAG_array_type":
                return self._array(entry)
            case "DW_TAG_union_type":
                return CType("union", f"union {name_of(entry)}".strip(), size, members=self._members(entry))
            case tag if tag in _STRUCTS:
                return CType("struct", f"struct {name_of(entry)}".strip(), size, members=self._members(entry))
        return CType("other", name_of(entry) or "function", size)

    def _pointer(self, entry: Any) -> CType:
        """Returns a pointer type. It keeps only a plain target, since a struct may point to its own type."""
        target = _type_entry(entry)
        name = ""
        while target is not None and target.tag in ("DW_TAG_typedef", "DW_TAG_const_type", *_QUALIFIERS):
            name = name or name_of(target)
            target = _type_entry(target)
        if target is None or target.tag == "DW_TAG_base_type":
            element = self._type_of(entry)
        else:
            element = CType("other", name or name_of(target) or "...", 0)
        return CType("pointer", f"{element.name} *", _POINTER_BYTES, element=element)

    def _array(self, entry: Any) -> CType:
        array = self._type_of(entry)
        dimensions = [child for child in entry.iter_children() if child.tag == "DW_TAG_subrange_type"]
        for dimension in reversed(dimensions):
            length = _length(dimension)
            base, bracket, inner_lengths = array.name.partition("[")
            name = f"{base}[{length or ''}]{bracket}{inner_lengths}"
            size = array.size * (length or 0)
            array = CType("array", name, size, is_const=array.is_const, element=array, length=length)
        padded_size = number_of(entry, "DW_AT_byte_size")  # A vector of three takes the room of four.
        return replace(array, size=padded_size or array.size)

    def _members(self, entry: Any) -> tuple[Member, ...]:
        members = []
        for child in entry.iter_children():
            if child.tag == "DW_TAG_member" and "DW_AT_declaration" not in child.attributes:
                member_type = self._type_of(child)
                first_bit = _first_bit(child, member_type)
                bits = number_of(child, "DW_AT_bit_size")
                members.append(Member(name_of(child), member_type, first_bit, bits))
        return tuple(members)


def _holder(entry: Any, attribute: str) -> Any:
    """Returns the entry that has an attribute: this one, or the declaration that it completes, or None."""
    if attribute in entry.attributes:
        return entry
    for origin in _ORIGINS:
        if origin in entry.attributes:
            return _holder(entry.get_DIE_from_attribute(origin), attribute)
    return None


def name_of(entry: Any) -> str:
    holder = _holder(entry, "DW_AT_name")
    return "" if holder is None else str(holder.attributes["DW_AT_name"].value.decode(errors="replace"))


def _type_entry(entry: Any) -> Any:
    holder = _holder(entry, "DW_AT_type")
    if holder is None:
        return None
    referred = _referred(holder, "DW_AT_type")
    if "DW_AT_signature" in referred.attributes:  # the type has a unit of its own
        return _referred(referred, "DW_AT_signature")
    return referred


def _referred(entry: Any, attribute: str) -> Any:
    """Follows a reference. pyelftools looks for the unit of a type only where DWARF 4 has it."""
    reference = entry.attributes[attribute]
    if reference.form == "DW_FORM_ref_sig8":
        for unit in entry.dwarfinfo.iter_CUs():
            if unit.header.get("type_signature") == reference.value:
                return unit.get_DIE_from_refaddr(unit.cu_offset + unit["type_offset"])
    return entry.get_DIE_from_attribute(attribute)


def number_of(entry: Any, attribute: str) -> int | None:
    """Returns an attribute's value if that is a constant."""
    found = entry.attributes.get(attribute)
    if found is None or not isinstance(found.value, int) or found.form.startswith("DW_FORM_ref"):
        return None
    return found.value


def _operations(entry: Any, expression: list[int]) -> list[tuple[Any, ...]]:
    """Returns each operation of an expression as its name, followed by its operands."""
    operations = DWARFExprParser(entry.cu.structs).parse_expr(expression)
    return [(operation.op_name, *operation.args) for operation in operations]


def _base_type(entry: Any, size: int) -> CType:
    encoding = number_of(entry, "DW_AT_encoding")
    if encoding == _BOOLEAN:
        return CType("bool", name_of(entry), size)
    if encoding in _SIGNED or encoding in _UNSIGNED:
        return CType("integer", name_of(entry), size, is_signed=encoding in _SIGNED)
    return CType("other", name_of(entry), size)


def _length(dimension: Any) -> int | None:
    """Returns the number of elements. A flexible array member has none, also in its old form `[0]`."""
    last_index = number_of(dimension, "DW_AT_upper_bound")
    if last_index is not None:
        return (last_index + 1) % (1 << 32) or None
    return number_of(dimension, "DW_AT_count") or None


def _first_bit(member: Any, member_type: CType) -> int:
    """Returns the position of a member's lowest bit in a little-endian struct."""
    first_bit = number_of(member, "DW_AT_data_bit_offset")
    if first_bit is not None:
        return first_bit
    first_bit = 8 * _byte_offset(member)
    bits_above = number_of(member, "DW_AT_bit_offset")
    if bits_above is None:
        return first_bit
    # The older form counts from the top of a storage unit, beyond which a packed field may reach.
    if bits_above >= 1 << 63:
        bits_above -= 1 << 64
    unit_bits = 8 * (number_of(member, "DW_AT_byte_size") or member_type.size)
    return first_bit + unit_bits - bits_above - int(member.attributes["DW_AT_bit_size"].value)


def _byte_offset(member: Any) -> int:
    location = member.attributes.get("DW_AT_data_member_location")
    if location is None:
        return 0
    if isinstance(location.value, int):
        return location.value
    match _operations(member, location.value):
        case [("DW_OP_plus_uconst", offset)]:
            return int(offset)
    raise ValueError(f"the member '{name_of(member)}' has no fixed offset")
