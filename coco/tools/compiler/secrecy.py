"""The confidentiality analysis: which values and which bytes depend on a secret."""

from __future__ import annotations

from coco.tools.compiler.ir import Data, Function, Value
from coco.tools.compiler.pointers import Pointers, refuse_outside


def mark_secrets(function: Function, variables: list[Data], pointers: Pointers) -> None:
    """Set `secret` of every value, and `is_written` and `is_shared` of every variable.

    A byte that ever holds a secret always does. An access is secret if any byte that it may touch is, and
    then moves both shares.
    """
    values = list(function.values())
    touched = {it: pointers.touched(it) for it in values if it.op in ("load", "store")}
    hidden = {it: it.whole * (it.label == "secret") for it in variables}
    names = {it: it.name for it in variables if it.label == "secret"}
    changed = True
    while changed:
        changed = False
        for value in values:
            if not value.secret:
                held = (names[it] for it, cells in touched.get(value, {}).items() if cells & hidden[it])
                value.secret = next(filter(None, (*(it.secret for it in value.args), *held)), "")
                changed |= bool(value.secret)
            for data, cells in touched[value].items() if value.op == "store" and value.args[1].secret else ():
                changed |= bool(cells & ~hidden[data])
                hidden[data] |= cells
                names.setdefault(data, value.secret)
    for data in variables:
        data.is_shared = bool(hidden[data])
    for access, cells_of in touched.items():
        refuse_outside(access)
        for data in cells_of:
            data.is_written |= access.op == "store"
            data.is_shared |= bool(access.secret) and not access.args[0].secret
    for value in values:
        _refuse_exposure(value, has_target=bool(touched.get(value)))


def _refuse_exposure(value: Value, has_target: bool) -> None:
    if not (name := value.secret):
        return
    if value.op == "branch":
        raise value.error(
            f"this branch depends on the secret '{name}'; compute both sides, and choose by a mask"
        )
    if value.op == "return":
        raise value.error(f"returning this would unmask the secret '{name}'; store it in an output")
    if value.op == "store" and value.args[0].secret:
        raise value.error(f"there is no rule for a store whose address depends on the secret '{name}'")
    if value.op == "store" and not has_target:
        raise value.error(f"this stores the secret '{name}' outside the program's variables")
