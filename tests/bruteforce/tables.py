"""Boolean functions of uniform variables, as arrays with one axis for each variable that matters."""

from dataclasses import dataclass
from math import prod

import numpy as np


class TooLarge(Exception):
    """Enumerating this case would take more work than it was allowed."""


@dataclass(frozen=True, eq=False)
class Table:
    """A table is one Boolean function. Equal functions are one object, so identity compares them."""

    axes: tuple[int, ...]
    values: np.ndarray

    @property
    def constant(self):
        return None if self.axes else int(self.values)


@dataclass(frozen=True)
class Secret:
    """A secret is the signed sum of some variables, which are independent and uniform."""

    name: str
    axes: tuple[int, ...]
    signs: tuple[int, ...]
    modulus: int


class Space:
    """A space holds the variables of one run, and the functions of them met so far."""

    def __init__(self, allowance=float("inf")):
        self.sizes = []
        self.secrets = []
        self.public = {}  # axis -> name
        self.allowance = allowance  # in array elements
        self._tables, self._results, self._verdicts = {}, {}, {}

    def variable(self, size=2):
        """Adds a variable that is uniform below `size`, and returns its axis."""
        self.sizes.append(size)
        return len(self.sizes) - 1

    def bit(self, axis):
        return self.function_of(axis, np.arange(2))

    def function_of(self, axis, bits):
        """Returns the table that has one of these bits for each value of a variable."""
        return self._table((axis,), bits.astype(bool))

    def public_bit(self, name):
        axis = self.variable()
        self.public[axis] = name
        return self.bit(axis)

    def constant(self, value):
        return self._table((), np.array(bool(value)))

    def apply(self, function, *operands):
        key = (function, *operands)
        if key not in self._results:
            axes = self._axes_of(operands)
            arrays = [self._spread(operand, axes) for operand in operands]
            self._results[key] = self._table(axes, function(*arrays))
        return self._results[key]

    def reveals_a_secret(self, tables, given):
        """Returns whether the tables are distributed differently for two secrets that `given` compares.

        The public variables are the same for both.
        """
        if (tables, given) not in self._verdicts:
            self._verdicts[tables, given] = self._reveals_a_secret(tables, *given)
        return self._verdicts[tables, given]

    def _reveals_a_secret(self, tables, values, where):
        axes = self._axes_of([*tables, *values, where])
        secret, secret_count = self._secrets(axes)
        known, known_count = self._outcomes(values, axes)
        outcome, count = self._outcomes([*tables, *values], axes)
        secret, known, outcome = self._chosen(where, axes, secret, known, outcome)
        joint = np.bincount(outcome * secret_count + secret, minlength=count * secret_count)
        joint = joint.reshape(count, secret_count)

        is_possible = np.zeros((known_count, secret_count), bool)
        is_possible[known, secret] = True
        known_by_outcome = np.zeros(count, np.int64)
        known_by_outcome[outcome] = known
        is_less_likely = joint < joint.max(axis=1, keepdims=True)
        return bool((is_less_likely & is_possible[known_by_outcome]).any())

    def is_free_of_masks(self, table):
        """Returns whether the secrets and the public variables determine a table."""
        axes = self._axes_of([table])
        secret, secret_count = self._secrets(axes)
        public, _ = self._outcomes([], axes)
        return self._is_function(public * secret_count + secret, table, self.constant(1), axes)

    def follows_from(self, tables, target, where):
        """Returns whether `tables` alone determine `target`, wherever `where` holds."""
        axes = self._axes_of([*tables, target, where])
        outcome, _ = self._outcomes(tables, axes, with_public=False)
        return self._is_function(outcome, target, where, axes)

    def level(self, table, where):
        """Returns the one value that a table has wherever `where` holds, or None if it has both."""
        if not table.axes or not where.axes:
            return table.constant
        for level, function in enumerate((np.logical_and, np.less)):
            if self.apply(function, table, where).constant == 0:
                return level
        return None

    def widened(self, where, tables):
        """Returns the table that holds wherever `tables` show what they show somewhere in `where`."""
        if not where.axes:
            return where
        axes = self._axes_of([*tables, where])
        outcome, _ = self._outcomes(tables, axes, with_public=False)
        (possible,) = self._chosen(where, axes, outcome)
        return self._table(axes, np.broadcast_to(np.isin(outcome, possible), self._shape(axes)))

    def determines(self, tables, target):
        """Returns whether `target` can be computed from `tables` and the public variables."""
        if target in tables:
            return True
        axes = self._axes_of([*tables, target])
        outcome, _ = self._outcomes(tables, axes)
        return self._is_function(outcome, target, self.constant(1), axes)

    def probability(self, table, secrets, public):
        """Returns how likely `table` is 1 under these values, by name. What is not named is 0."""
        chosen = np.ones(table.values.shape, bool)
        for secret in self._covered(table.axes):
            chosen &= self._value_of(secret, table.axes) == secrets.get(secret.name, 0)
        for axis in self.public.keys() & table.axes:
            chosen &= self._index(axis, table.axes) == public.get(self.public[axis], 0)
        return float(table.values[chosen].mean())

    def spend(self, work):
        self.allowance -= work
        if self.allowance < 0:
            raise TooLarge

    def _table(self, axes, values):
        """Returns the one table of this function, without the axes that it does not depend on."""
        kept = []
        for axis in axes:
            dimension = len(kept)
            first = values.take([0], dimension)
            if (values == first).all():
                values = first.squeeze(dimension)
            else:
                kept.append(axis)
        return self._tables.setdefault((*kept, values.tobytes()), Table(tuple(kept), np.asarray(values)))

    def _axes_of(self, tables):
        """Returns the axes under these tables, and spends the work of enumerating them."""
        axes = tuple(sorted({axis for table in tables for axis in table.axes}))
        self.spend((prod(self.sizes[axis] for axis in axes) + 500) * len(tables))
        return axes

    def _spread(self, table, axes):
        """Returns a table's values in a shape that broadcasts over `axes`."""
        return table.values.reshape([self.sizes[axis] if axis in table.axes else 1 for axis in axes])

    def _index(self, axis, axes):
        """Returns a variable's own values in a shape that broadcasts over `axes`."""
        shape = [-1 if other == axis else 1 for other in axes]
        return np.arange(self.sizes[axis], dtype=np.int32).reshape(shape)

    def _shape(self, axes):
        return [self.sizes[axis] for axis in axes]

    def _chosen(self, where, axes, *arrays):
        """Returns the elements of each array at which `where` holds."""
        is_chosen = np.broadcast_to(self._spread(where, axes), self._shape(axes))
        return [np.broadcast_to(array, is_chosen.shape)[is_chosen] for array in arrays]

    def _is_function(self, argument, target, where, axes):
        argument, bit = self._chosen(where, axes, argument, self._spread(target, axes))
        return not np.isin(argument[bit], argument[~bit]).any()

    def _secrets(self, axes):
        """Returns one number for all the secrets that `axes` cover, and a bound on it."""
        secret, count = 0, 1
        for covered in self._covered(axes):
            secret = secret * covered.modulus + self._value_of(covered, axes)
            count *= covered.modulus
        return secret, count

    def _covered(self, axes):
        """Returns the secrets that have all their shares among `axes`."""
        return [secret for secret in self.secrets if set(secret.axes) <= set(axes)]

    def _value_of(self, secret, axes):
        terms = (sign * self._index(axis, axes) for axis, sign in zip(secret.axes, secret.signs, strict=True))
        return sum(terms) % secret.modulus

    def _outcomes(self, tables, axes, with_public=True):
        """Returns a number for what the tables and the public variables show together, and a bound on it."""
        outcome, count = np.zeros([1] * len(axes), np.int64), 1
        public_bits = [self.bit(axis) for axis in axes if with_public and axis in self.public]
        for table in [*tables, *public_bits]:
            outcome = outcome * 2 + self._spread(table, axes)
            count *= 2
            if count > 64 * outcome.size:
                distinct, inverse = np.unique(outcome, return_inverse=True)
                outcome, count = inverse.reshape(outcome.shape), len(distinct)
        return outcome, count
