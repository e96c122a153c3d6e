"""Reads the file of an instruction-level model, which docs/reference/instruction_models.md describes."""

from __future__ import annotations

from pathlib import Path

from coco.cpu.instruction_model import MOST_STORAGES, SLOT_ROLES, InstructionModel, Storage
from coco.cpu.layers import FORMAT, MAX_BASES, locate, shipped_model_paths, shipped_paths
from coco.support.errors import suggest
from coco.support.toml_table import Table

_SHARED_ROLES = ("operand", "result", "address", "loaded word", "stored data")
"""The words that a storage can take. The others go to a register or to memory."""
_OPERAND_COUNTS = {"rv32": 2, "thumb2": 6}


def is_model(path: Path) -> bool:
    """Says whether a file is a shipped model, or extends one."""
    for _ in range(MAX_BASES + 1):
        if path in shipped_model_paths().values():
            return True
        if path in shipped_paths().values():
            return False
        root = Table.read(path)
        if "extends" not in root.values:
            if "storage" in root.values:
                raise root.refuse("storage", 'needs a model to add to: `extends = "thumb2"` or "rv32"')
            return False
        path = locate(root.get("extends", str), path.parent)
    return False


def read_model(path: Path) -> InstructionModel:
    """Returns the model in a file that `is_model`. A user's file can only add to a shipped one."""
    root = Table.read(path)
    if root.get("format", int) != FORMAT:
        raise root.refuse("format", f"must be {FORMAT} for this version of coco")
    if path in shipped_model_paths().values():
        base = InstructionModel(path, "", "", root.get("architecture", str), storages=())
        bases: tuple[Path, ...] = ()
    else:
        root.allow("format", "extends", "name", "summary", "storage")
        base = read_model(locate(root.get("extends", str), path.parent))
        bases = (base.path, *base.bases)

    storages = list(base.storages)
    for table in root.tables("storage", required=False):
        storage = _storage(table, base.architecture)
        if any(other.name == storage.name for other in storages):
            raise table.refuse("name", f"is '{storage.name}', which the model has already")
        if len(storages) == MOST_STORAGES:
            raise table.refuse("name", f"is one too many: a model has at most {MOST_STORAGES} storages")
        storages.append(storage)
    name = root.matching("name", r"\S.*", "a name")
    summary = root.get("summary", str, base.summary)
    return InstructionModel(path, name, summary, base.architecture, tuple(storages), bases)


def _storage(table: Table, architecture: str) -> Storage:
    table.allow("name", "takes", "holds", "instructions", "advice")
    known = _slots_by_word(_OPERAND_COUNTS[architecture])
    slots: set[int] = set()
    for word in table.strings("takes", required=True):
        if word not in known:
            hint = suggest(word, known) or f"; choose from {', '.join(known)}"
            raise table.refuse("takes", f"has the unknown word '{word}'{hint}")
        slots.update(known[word])
    patterns = tuple(pattern.lower() for pattern in table.strings("instructions"))
    for pattern in patterns:
        if "." in pattern and architecture == "thumb2":
            raise table.refuse("instructions", f"has '{pattern}', but a mnemonic ends before its first dot")
    return Storage(
        name=table.matching("name", r"\S.*", "a name"),
        slots=tuple(sorted(slots)),
        holds=table.get("holds", bool, False),
        instructions=patterns,
        advice=" ".join(table.get("advice", str, "").split()),
    )


def _slots_by_word(operands: int) -> dict[str, list[int]]:
    """Returns the slots that each word of `takes` stands for."""
    slots: dict[str, list[int]] = {role: [] for role in _SHARED_ROLES}
    for slot, (role, position) in enumerate(SLOT_ROLES):
        if role in slots:
            slots[role].append(slot)
        if role == "operand" and position < operands:
            slots[f"operand {position + 1}"] = [slot]
    return slots
