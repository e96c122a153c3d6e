"""This pass rewrites all work on secrets as XORs, ANDs, shifts by public amounts, and lookups.

Only the AND of two secrets then needs a gadget, so one analysis places the refreshes for every operation.
"""

from __future__ import annotations

from coco.tools.compiler.arithmetic import Arithmetic
from coco.tools.compiler.bits import SIGN, WORD, is_power_of_two, ones_up_to, trailing_zeros
from coco.tools.compiler.builder import Builder, Operand, rewrite
from coco.tools.compiler.ir import STEPS, Function, Value
from coco.tools.compiler.pointers import Pointers
from coco.tools.compiler.tables import SplitAddress, looked_up, split_address, telling_bits, windows_of

_REFUSED_ON_SECRETS = {
    **dict.fromkeys(("sll", "srl", "sra"), "a shift by an amount"),
    **dict.fromkeys(("div", "divu"), "a division"),
    **dict.fromkeys(("rem", "remu"), "a remainder"),
    **dict.fromkeys(("mul", "mulhu"), "a product of two variables"),
}


def to_basis(build: Builder, pointers: Pointers) -> dict[Value, Value]:
    """Rewrite the builder's function. Returns the value that replaces each old one."""
    return rewrite(build, _Rules(build, pointers).apply)


class _Rules:
    def __init__(self, build: Builder, pointers: Pointers) -> None:
        self.build = build
        self.pointers = pointers
        self.arithmetic = Arithmetic(build)
        self.step_operands: dict[Value, tuple[Value, ...]] = {}  # the new operands of each old step
        self.used_as_numbers = _used_as_numbers(build.function)

    def apply(self, old: Value, args: tuple[Value, ...]) -> Value:
        """Build what replaces an old value. `args` are its operands, already replaced."""
        if old.op in STEPS:
            return self._step(old, args)
        if old.op == "load" and old.args[0].secret:
            return self._lookup(old)
        if old.op == "select":
            new = self._select(*args)
        elif old.op != "store" and any(operand.secret for operand in args):
            new = self._on_secret(old, *args)
        else:
            return self.build.copy(old, args)
        # The spelt-out form may seem to have more bits than the operation had.
        return self.build("and", new, old.possible_ones)

    def _select(self, bit: Value, if_one: Value, if_zero: Value) -> Value:
        build = self.build
        difference = build.xor(if_one, if_zero)
        return build.xor(if_zero, build("and", difference, self.arithmetic.spread(bit)))

    def _step(self, step: Value, args: tuple[Value, ...]) -> Value:
        """A public step becomes a sum. A secret one builds nothing, and waits for the load that uses it."""
        self.step_operands[step] = args
        if not step.secret:
            return self.build("add", args[0], self._distance(step))
        if step in self.used_as_numbers:
            raise step.error(f"there is no rule for a pointer that depends on the secret '{step.secret}'")
        return step

    def _distance(self, step: Value) -> Operand:
        """How many bytes a step goes, if it has no secret index."""
        if step.op == "field":
            return int(step.imm.offset)
        _, index = self.step_operands[step]
        return self.build("mul", index, step.imm.stride)

    def _lookup(self, load: Value) -> Value:
        """What replaces a load whose address depends on a secret."""
        address = split_address(load, self.pointers)
        windows = windows_of(load, address, self.pointers)
        pointer = self._public_part(address)
        position = self._position(address, telling_bits(windows))
        return looked_up(self.build, load, windows, address.unit, pointer, position)

    def _public_part(self, address: SplitAddress) -> Value:
        """The pointer to which the public steps lead from the base."""
        steps = address.public_steps + address.secret_steps
        first_step = next(step for step in steps if step.args[0] is address.base)
        # `address.base` is a value of the old function. The step's first operand is its counterpart here.
        pointer = self.step_operands[first_step][0]
        for step in address.public_steps:
            pointer = self.build("add", pointer, self._distance(step))
        return pointer

    def _position(self, address: SplitAddress, needed_bits: int) -> Value:
        """The sum of the secret steps, in the address's units. Only `needed_bits` of it are right."""
        build = self.build
        position = build.value(0)
        for step in address.secret_steps:
            _, index = self.step_operands[step]
            stride, length = step.imm
            if length > 1:
                greatest_index = length if address.may_pass_end else length - 1
                index = build("and", index, ones_up_to(greatest_index))
            distance = self.arithmetic.scaled(build("and", index, needed_bits), stride // address.unit)
            position = self.arithmetic.sum(position, build("and", distance, needed_bits))
        return position

    def _on_secret(self, old: Value, a: Value, b: Value) -> Value:
        """What replaces an operation of RV32IM that has a secret operand."""
        build, arithmetic = self.build, self.arithmetic
        match old.op:
            case "xor" | "and":
                return build(old.op, a, b)
            case "or":
                return arithmetic.either(a, b)
            case "sll" | "srl" | "sra" if not b.secret:
                return build(old.op, a, b)
            case "add":
                return arithmetic.sum(a, b)
            case "sub" if a.number == 0 and b.possible_ones == 1:
                return arithmetic.spread(b)
            case "sub":  # a - b is ~(~a + b)
                return build.xor(arithmetic.sum(build.xor(a, WORD), b), WORD)
            case "slt" if b.number == 0:
                return build("srl", a, 31)
            case "slt":
                return arithmetic.below(build.xor(a, SIGN), build.xor(b, SIGN))
            case "sltu" if b.number == 1:
                return build.xor(arithmetic.is_nonzero(a), 1)
            case "sltu":
                return arithmetic.below(a, b)
            case "mul" | "mulhu":
                product = self._product(a, b, is_high=old.op == "mulhu")
                if product is not None:
                    return product
        operation = _REFUSED_ON_SECRETS[old.op]
        raise old.error(f"there is no rule for {operation} that depends on the secret '{old.secret}'")

    def _product(self, a: Value, b: Value, is_high: bool) -> Value | None:
        """One word of a product, if a factor is a constant or has only one bit that may be 1."""
        scaled = self.arithmetic.scaled_high if is_high else self.arithmetic.scaled
        for factor, other in ((b, a), (a, b)):
            if factor.number is not None:
                return scaled(other, factor.number)
        for factor, other in ((a, b), (b, a)):
            if is_power_of_two(factor.possible_ones):
                bit = self.build("srl", factor, trailing_zeros(factor.possible_ones))
                return self.build("and", self.arithmetic.spread(bit), scaled(other, factor.possible_ones))
        return None


def _used_as_numbers(function: Function) -> set[Value]:
    """The values that serve as anything but the pointer of a load, or of a step towards one."""
    used: set[Value] = set()
    for value in function.values():
        starts_with_pointer = value.op == "load" or value.op in STEPS
        used.update(value.args[1:] if starts_with_pointer else value.args)
    return used
