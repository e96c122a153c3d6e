"""The confidentiality analysis finds the values and the bytes that depend on a secret.

A byte that ever holds a secret counts as secret throughout. An access is secret if any byte that it may touch
is, and it then moves both shares.
"""

from __future__ import annotations

from coco.tools.compiler.ir import ACCESSES, Footprint, Function, Value, Variable
from coco.tools.compiler.pointers import Pointers, constant_address


def mark_secrets(function: Function, variables: list[Variable], pointers: Pointers) -> None:
    """Set `secret` of every value, and `is_written` and `is_shared` of every variable.

    A use of a secret that no masking can hide is refused.
    """
    values = list(function.values())
    footprints = {value: pointers.footprint(value) for value in values if value.op in ACCESSES}
    memory = _SecretMemory(variables)
    _spread_secrets(values, footprints, memory)

    for variable in variables:
        variable.is_shared = bool(memory.secret_bytes[variable])
    for access, footprint in footprints.items():
        _refuse_outside(access)
        # An access at a secret address becomes a lookup, whose table needs no second share.
        moves_both_shares = access.secret and not access.args[0].secret
        for variable in footprint:
            if access.op == "store":
                variable.is_written = True
            if moves_both_shares:
                variable.is_shared = True
    for value in values:
        if value.secret:
            _refuse_exposure(value, footprints.get(value, {}))


class _SecretMemory:
    """The bytes that may hold a secret. For messages, it keeps the name of one secret in each variable."""

    def __init__(self, variables: list[Variable]) -> None:
        self.secret_bytes = dict.fromkeys(variables, 0)
        self._names: dict[Variable, str] = {}
        for variable in variables:
            if variable.label == "secret":
                self.add({variable: variable.all_bytes}, variable.name)

    def add(self, footprint: Footprint, secret: str) -> bool:
        """Note that these bytes may hold the secret. Returns whether any of them was public before."""
        changed = False
        for variable, touched in footprint.items():
            if touched & ~self.secret_bytes[variable]:
                changed = True
            self.secret_bytes[variable] |= touched
            self._names.setdefault(variable, secret)
        return changed

    def secret_in(self, footprint: Footprint) -> str:
        """The name of a secret that these bytes may hold, or nothing."""
        for variable, touched in footprint.items():
            if touched & self.secret_bytes[variable]:
                return self._names[variable]
        return ""


def _spread_secrets(values: list[Value], footprints: dict[Value, Footprint], memory: _SecretMemory) -> None:
    """Pass secrecy on through operands and memory, until nothing changes."""
    changed = True
    while changed:
        changed = False
        for value in values:
            if not value.secret:
                of_operand = next((operand.secret for operand in value.args if operand.secret), "")
                value.secret = of_operand or memory.secret_in(footprints.get(value, {}))
                if value.secret:
                    changed = True
            if value.op == "store" and value.args[1].secret:
                changed |= memory.add(footprints[value], value.secret)


def _refuse_outside(access: Value) -> None:
    """Refuse an access at a constant address outside its variable, since other shares lie there."""
    address = constant_address(access.args[0])
    if address is not None and not 0 <= address.offset <= address.variable.size - access.imm:
        raise access.error(f"this {access.op} lies outside '{address.variable.name}'")


def _refuse_exposure(value: Value, footprint: Footprint) -> None:
    name = value.secret
    if value.op == "branch":
        raise value.error(
            f"this branch depends on the secret '{name}'; compute both sides, and choose by a mask"
        )
    if value.op == "return":
        raise value.error(f"returning this would unmask the secret '{name}'; store it in an output")
    if value.op == "store" and value.args[0].secret:
        raise value.error(f"there is no rule for a store whose address depends on the secret '{name}'")
    if value.op == "store" and not footprint:
        raise value.error(f"this stores the secret '{name}' outside the program's variables")
