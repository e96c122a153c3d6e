"""Truth tables of wires, and the tests on them that tell whether a wire leaks.

A truth table is a number. Its bit n is the wire's value when the variables have the values of the bits of n.
"""

from __future__ import annotations

from functools import cache

from coco.support.bitsets import bits_of


@cache
def variable_table(variable: int, variable_count: int) -> int:
    """Returns the truth table of one variable: runs of zeros and of ones, in turn."""
    run_length = 1 << variable
    table = ((1 << run_length) - 1) << run_length
    width = 2 * run_length
    while width < 1 << variable_count:
        table |= table << width
        width *= 2
    return table


class ShareTables:
    """Holds the truth tables of a gadget's secrets, of their two shares each, and of its fresh masks.

    The variables are, from the lowest: share 0 of each secret, the masks, and the secrets. So a table falls
    into *blocks* of consecutive bits, one for each value of the secrets.
    """

    def __init__(self, secret_count: int, mask_count: int = 0) -> None:
        random_count = secret_count + mask_count
        variable_count = random_count + secret_count
        tables = [variable_table(variable, variable_count) for variable in range(variable_count)]
        self.block_count = 1 << secret_count
        self.block_bits = 1 << random_count
        self.ones = (1 << (1 << variable_count)) - 1
        self.masks = tables[secret_count:random_count]
        self.secrets = tables[random_count:]
        self.shares: list[int] = []
        for first_share, secret in zip(tables[:secret_count], self.secrets, strict=True):
            self.shares += [first_share, first_share ^ secret]

    def of_terms(self, terms: frozenset[int]) -> int:
        """Returns the table of an XOR of terms, each of which is the AND of a bitset of secrets."""
        table = 0
        for term in terms:
            product = self.ones
            for index in bits_of(term):
                product &= self.secrets[index]
            table ^= product
        return table

    def is_secure(self, table: int) -> bool:
        """Tells whether a wire is 1 equally often for all values of the secrets."""
        return len(self._block_weights(table)) == 1

    def is_uniform(self, table: int) -> bool:
        """Tells whether a wire is 1 half of the time for every value of the secrets."""
        return self._block_weights(table) == {self.block_bits // 2}

    def _block_weights(self, table: int) -> set[int]:
        block_mask = (1 << self.block_bits) - 1
        blocks = ((table >> (index * self.block_bits)) & block_mask for index in range(self.block_count))
        return {block.bit_count() for block in blocks}
