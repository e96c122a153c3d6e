"""Does for the symbols of several files what a linker would, so that the files can stand in one listing.

It also fits the listing to the user's own build. What coco supplies becomes local, so that the repaired code
keeps calling the repaired routines. A test driver and a source of randomness become weak.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field

from coco.program.annotations.comments import STRING
from coco.tools.repair.listing.assembler import Statement
from coco.tools.repair.listing.linked import LinkedFile

_STARTS = frozenset({"main", "_start"})
_SET_ASIDE = "coco.replaced."  # The build puts this before the name of a C function that `random from` names.
_NAME = r"[\w.$]+"
_DEFINITION = re.compile(rf"({_NAME})(?::$| = )|\.(?:l?comm|set|thumb_set) ({_NAME})")
_CONSTANT = re.compile(rf"({_NAME}) = -?\d+")
_BINDING = re.compile(rf"\.(?P<binding>globl|weak|local|comm) (?P<name>{_NAME})")
_VARIABLE = re.compile(rf"\.type ({_NAME}),[@%]object")
_DESCRIBES_SYMBOL = (".type ", ".size ", ".hidden ", ".protected ")
_TOKEN = re.compile(rf"{STRING}|[%@:]\w+[(:]?|{_NAME}")
_ENDS_IN_SYMBOL = re.compile(r"l?la|j|jal|call|tail|b(?!l?x)[\w.]*|cbn?z|adr")


@dataclass
class _Symbols:
    """These are the symbols that one file defines."""

    defined: set[str] = field(default_factory=set)
    exported: set[str] = field(default_factory=set)
    yielding: set[str] = field(default_factory=set)  # the weak and the common ones
    constants: set[str] = field(default_factory=set)
    variables: set[str] = field(default_factory=set)


def merged(
    files: Sequence[LinkedFile],
    expansions: Sequence[Sequence[Statement]],
    sources: Set[str],
    registers: Container[str],
) -> Iterator[list[Statement]]:
    """Yields each file's statements, ready for one listing. `sources` are the sources of randomness."""
    expansions = [_with_sources_restored(statements, sources) for statements in expansions]
    tables = [_symbols_in(statements) for statements in expansions]
    owners = _owners(tables, sources)
    imported = {name for file in files for name in file.symbols.imported}
    clashing = _clashing_locals(tables, imported)
    has_library = sum(not file.is_supplied for file in files) > 1

    for number, (file, table) in enumerate(zip(files, tables, strict=True)):
        owned = {name for name in table.exported if owners[name] == number}
        weak = owned & (sources | _STARTS)
        if has_library and table.defined & _STARTS:
            weak |= owned & (table.variables | imported)
        unbound = owners.keys() if file.is_supplied else owners.keys() - owned
        local_names = {name: f"{name}.{number}" for name in clashing[number]}
        overridden = {name: f"{name}.{number}" for name in table.exported - owned}
        statements = _rebound(expansions[number], weak, unbound - (table.defined - table.exported))
        yield list(_with_names(statements, local_names, local_names | overridden, registers))


def _with_sources_restored(statements: Sequence[Statement], sources: Set[str]) -> Sequence[Statement]:
    """Gives each source of randomness its body again, which serves a build that has no other."""
    if not sources:
        return statements
    names = "|".join(map(re.escape, sources))
    set_aside = re.compile(rf"{re.escape(_SET_ASIDE)}(?=(?:{names})(?![\w$]))")
    return [statement._replace(text=set_aside.sub("", statement.text)) for statement in statements]


def _symbols_in(statements: Sequence[Statement]) -> _Symbols:
    table = _Symbols()
    bound: dict[str, set[str]] = {"globl": set(), "weak": set(), "local": set(), "comm": set()}
    for text in (statement.text for statement in statements if not statement.is_note):
        if definition := _DEFINITION.match(text):
            table.defined.add(definition[1] or definition[2])
            table.constants.update(_CONSTANT.findall(text))
        if binding := _BINDING.match(text):
            bound[binding["binding"]].add(binding["name"])
        elif variable := _VARIABLE.match(text):
            table.variables.add(variable[1])
    table.yielding = (bound["weak"] | (bound["comm"] - bound["local"])) & table.defined
    table.exported = (bound["globl"] & table.defined) | table.yielding
    return table


def _owners(tables: Sequence[_Symbols], sources: Set[str]) -> dict[str, int]:
    """Returns for each global symbol the number of the file whose definition counts."""
    owners: dict[str, int] = {}
    for number, table in enumerate(tables):
        for name in table.yielding | (table.exported & sources):
            owners.setdefault(name, number)
    for number, table in enumerate(tables):
        owners |= dict.fromkeys(table.exported - table.yielding, number)
    return owners


def _clashing_locals(tables: Sequence[_Symbols], imported: Set[str]) -> list[set[str]]:
    """Returns the local symbols of each file that need another name.

    A constant from a header keeps its name in the first file, since an annotation may use it.
    """
    definitions = Counter(name for table in tables for name in table.defined)
    taken = {*imported, *(name for table in tables for name in table.exported)}
    clashing = []
    for table in tables:
        names = {name for name in table.defined - table.exported if definitions[name] > 1 or name in taken}
        clashing.append(names - (table.constants - taken))
        taken |= table.constants
    return clashing


def _rebound(statements: Sequence[Statement], weak: Set[str], unbound: Set[str]) -> Iterator[Statement]:
    """Yields the statements with the `weak` symbols made weak, and no binding for the `unbound` ones."""
    weakened: set[str] = set()
    for statement in statements:
        binding = None if statement.is_note else _BINDING.fullmatch(statement.text)
        if binding is None or binding["binding"] == "local":
            yield statement
        elif binding["name"] in unbound or binding["name"] in weakened:
            continue
        elif binding["name"] in weak:
            weakened.add(binding["name"])
            yield statement._replace(text=f".weak {binding['name']}")
        else:
            yield statement


def _with_names(
    statements: Iterator[Statement],
    in_uses: Mapping[str, str],
    in_definitions: Mapping[str, str],
    registers: Container[str],
) -> Iterator[Statement]:
    """Renames symbols. An overridden one changes only where it is defined, so that its uses go elsewhere."""
    for statement in statements:
        if statement.is_note or not in_definitions:
            yield statement
            continue
        text = statement.text
        defines = _DEFINITION.match(text) or text.startswith(_DESCRIBES_SYMBOL)
        yield statement._replace(text=_renamed(text, in_definitions if defines else in_uses, registers))


def _renamed(text: str, names: Mapping[str, str], registers: Container[str]) -> str:
    """Renames the symbols in a statement. One may be called like a mnemonic or a register."""
    starts_with_symbol = text.endswith(":") or text.partition(" ")[2].startswith("= ")
    is_instruction = not starts_with_symbol and not text.startswith(".")

    def new_name(token: re.Match[str]) -> str:
        name = token[0]
        if name not in names or (token.start() == 0 and not starts_with_symbol):
            return name
        if is_instruction and name in registers and not _stands_for_symbol(token):
            return name
        return names[name]

    return _TOKEN.sub(new_name, text)


def _stands_for_symbol(token: re.Match[str]) -> bool:
    """Says whether a word of an instruction stands where no register can."""
    text = token.string
    if re.search(r"(%\w+\(|16:\(?)$", text[: token.start()]):
        return True
    return token.end() == len(text) and bool(_ENDS_IN_SYMBOL.fullmatch(text.partition(" ")[0]))
