"""The remasking analysis finds the ANDs that need an operand refreshed.

A *source* is a bit of a secret input, or of a gadget's result. Each has a uniform mask of its own. Linear
operations treat both shares alike, so a mask cancels only where its value cancels too, and they never leak.
An AND brings one share of `a` together with the other share of `b`. That leaks if some XOR of bits of `a`
equals some XOR of bits of `b`, whatever their positions, since a probe may see the whole word.

So each bit has a *form*, an XOR of *atoms*. An atom is a source, or else opaque: a bit of a phi, of a load,
or of an operation with a public variable. Of an opaque atom only the *support* is known, the sources that it
may hold. Supports grow to a fixed point over phi nodes and memory. Forms and supports are numbers, with one
bit for each atom.
"""

from __future__ import annotations

from collections.abc import Mapping

from coco.support.bitsets import bits_of
from coco.tools.compiler.bits import low_ones, union
from coco.tools.compiler.ir import Footprint, Function, Value, Variable

Forms = list[int]
"""The form of each bit of a value, from the lowest."""

_PUBLIC = [0] * 32


def is_gadget(value: Value) -> bool:
    """Whether a value is the AND of two secrets."""
    return value.op == "and" and all(operand.secret for operand in value.args)


def needing_refresh(function: Function, footprints: Mapping[Value, Footprint]) -> set[Value]:
    """The gadgets whose operands may have a mask in common. Each load and store must have a footprint."""
    analysis = _Analysis(function, footprints)
    return {value for value in function.values() if is_gadget(value) and analysis.may_meet(value)}


class _Analysis:
    def __init__(self, function: Function, footprints: Mapping[Value, Footprint]) -> None:
        self.footprints = footprints
        self.forms: dict[Value, Forms] = {}
        self.supports: list[int] = []  # by atom; atoms are numbered in the order of the code
        self.opaque_atoms = 0
        self.opaque_values: list[Value] = []
        self.input_bytes: dict[tuple[Variable, int], Forms] = {}  # by variable and offset

        secret_values = [value for value in function.values() if value.secret]
        self.stores = [value for value in secret_values if value.op == "store"]
        for value in secret_values:
            if value.op == "load":
                self._add_inputs(footprints[value])
        for value in secret_values:
            if value.op != "store":
                self.forms[value] = self._new_forms(value)
        self._find_supports()

    def may_meet(self, gadget: Value) -> bool:
        """Whether an XOR of bits of one operand may equal one of the other, and not be zero.

        A source that no opaque atom here can hold is *clean*. So is one that comes later in the code than
        those that can: they hold only what it was in earlier iterations. The two XORs must agree in clean
        sources. Elimination finds the pairs that do, and the supports decide about those.
        """
        left, right = gadget.args
        positions = list(bits_of(gadget.possible_ones))
        left_forms = [self._forms_of(left)[position] for position in positions]
        right_forms = [self._forms_of(right)[position] for position in positions]

        opaque = union(left_forms + right_forms) & self.opaque_atoms
        unclean = opaque
        for atom in bits_of(opaque):
            earlier_atoms = low_ones(atom)
            unclean |= self.supports[atom] & earlier_atoms

        left_atoms, right_atoms = _atoms_of_agreeing_sums(left_forms, right_forms, ignored=unclean)
        return bool(self._support(left_atoms) & self._support(right_atoms))

    def _forms_of(self, value: Value) -> Forms:
        return self.forms.get(value, _PUBLIC)

    def _support(self, atoms: int) -> int:
        """The sources that any of these atoms may hold."""
        sources = atoms & ~self.opaque_atoms
        return sources | union(self.supports[atom] for atom in bits_of(atoms & self.opaque_atoms))

    def _new_atoms(self, positions: int, is_opaque: bool) -> Forms:
        """The forms of a value that has a new atom at each of these bit positions."""
        forms = list(_PUBLIC)
        for position in bits_of(positions):
            form = 1 << len(self.supports)
            forms[position] = form
            if is_opaque:
                self.opaque_atoms |= form
                self.supports.append(0)
            else:
                self.supports.append(form)
        return forms

    def _add_inputs(self, footprint: Footprint) -> None:
        """Give sources to the bytes of secret inputs in this footprint that have none yet."""
        for variable, touched in footprint.items():
            if variable.label != "secret":
                continue
            for offset in bits_of(touched):
                if (variable, offset) not in self.input_bytes:
                    self.input_bytes[variable, offset] = self._new_atoms(0xFF, is_opaque=False)

    def _new_forms(self, value: Value) -> Forms:
        if value.op == "lookup" or is_gadget(value):
            return self._new_atoms(value.possible_ones, is_opaque=False)
        if value.op == "xor":
            left, right = (self._forms_of(operand) for operand in value.args)
            return [a ^ b for a, b in zip(left, right, strict=True)]
        if value.op == "load" and self._reads_known_input(value):
            forms = [only_form for (only_form,) in self._initial_forms(value)]
            return forms + _PUBLIC[len(forms) :]
        if value.op not in ("phi", "load") and value.args[1].number is not None:
            return _with_constant(value.op, self._forms_of(value.args[0]), value.args[1].number)
        self.opaque_values.append(value)
        return self._new_atoms(value.possible_ones, is_opaque=True)

    def _reads_known_input(self, load: Value) -> bool:
        """Whether a load always reads the same bytes into the same places, and no store may change them."""
        footprint = self.footprints[load]
        if len(footprint) != 1 or self._stores_seen_by(load):
            return False
        [(variable, touched)] = footprint.items()
        size: int = load.imm
        return touched.bit_count() == size and variable.alignment >= size

    def _stores_seen_by(self, load: Value) -> list[Value]:
        return [store for store in self.stores if _overlap(self.footprints[store], self.footprints[load])]

    def _initial_forms(self, load: Value) -> list[list[int]]:
        """For each bit of a load, the forms that it may have if no store has come first.

        Accesses are aligned, so a byte's offset says where in the value it lands. That does not hold in a
        variable that is itself less aligned than the load.
        """
        size = load.imm
        candidates: list[list[int]] = [[] for _ in range(8 * size)]
        for variable, touched in self.footprints[load].items():
            for offset in bits_of(touched):
                forms = self.input_bytes.get((variable, offset), _PUBLIC)
                lanes = range(size) if variable.alignment < size else [offset % size]
                for lane in lanes:
                    for bit in range(8):
                        candidates[8 * lane + bit].append(forms[bit])
        return candidates

    def _atoms_reaching(self, value: Value) -> list[int]:
        """For each bit of an opaque value, the atoms that it may hold."""
        if value.op == "load":
            return self._atoms_loaded(value)
        operand_forms = [self._forms_of(operand) for operand in value.args]
        by_position = [union(forms) for forms in zip(*operand_forms, strict=True)]
        if value.op in ("phi", "and"):
            return by_position
        # This is a shift by a variable amount, which may take any bit anywhere.
        return [union(by_position)] * 32

    def _atoms_loaded(self, load: Value) -> list[int]:
        atoms = [union(forms) for forms in self._initial_forms(load)]
        for store in self._stores_seen_by(load):
            stored = self._forms_of(store.args[1])[: 8 * store.imm]
            for position in range(len(atoms)):
                if store.imm == load.imm:
                    atoms[position] |= stored[position]
                else:
                    # Any byte of the store may land here, but a bit keeps its place within its byte.
                    atoms[position] |= union(stored[position % 8 :: 8])
        return atoms

    def _find_supports(self) -> None:
        reaching: dict[int, int] = {}  # by opaque atom, the atoms that it may hold
        for value in self.opaque_values:
            for form, atoms in zip(self.forms[value], self._atoms_reaching(value), strict=False):
                if form:
                    reaching[form.bit_length() - 1] = atoms
        changed = True
        while changed:
            changed = False
            for atom, atoms in reaching.items():
                support = self._support(atoms)
                if support != self.supports[atom]:
                    self.supports[atom] = support
                    changed = True


def _overlap(first: Footprint, second: Footprint) -> bool:
    return any(touched & second.get(variable, 0) for variable, touched in first.items())


def _with_constant(op: str, forms: Forms, number: int) -> Forms:
    """The forms after an AND with a constant, or after a shift by one."""
    if op == "and":
        return [form if number & (1 << position) else 0 for position, form in enumerate(forms)]
    if op == "sll":
        return (_PUBLIC[:number] + forms)[:32]
    filler = forms[31] if op == "sra" else 0
    return forms[number:] + [filler] * number


def _atoms_of_agreeing_sums(left_forms: Forms, right_forms: Forms, ignored: int) -> tuple[int, int]:
    """Find the XORs of left forms that equal an XOR of right forms in all atoms but the ignored ones.

    Returns the atoms that occur in the left XORs, and those in the right ones. This is Gaussian elimination
    on the difference of the two sides: a row that vanishes is a pair that agrees.
    """
    rows = [(form, 0) for form in left_forms] + [(0, form) for form in right_forms]
    pivots: dict[int, tuple[int, int]] = {}  # by the highest atom in which the two sides differ
    left_atoms = right_atoms = 0
    for left, right in rows:
        difference = (left ^ right) & ~ignored
        while difference.bit_length() in pivots:
            pivot_left, pivot_right = pivots[difference.bit_length()]
            left ^= pivot_left
            right ^= pivot_right
            difference = (left ^ right) & ~ignored
        if difference:
            pivots[difference.bit_length()] = (left, right)
        else:
            left_atoms |= left
            right_atoms |= right
    return left_atoms, right_atoms
