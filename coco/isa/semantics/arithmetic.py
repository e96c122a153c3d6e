"""Operations that the kernel lacks, composed of those that it has.

On labelled words each operator turns into gates, so these forms are chosen to need few of them. Moving bits
needs none.
"""

from __future__ import annotations

from collections.abc import Sequence

from coco.isa.semantics.words import Word, choose, constant

# For each distance, the lower one of every two neighbouring groups of that many bits.
_LOWER_GROUPS = {1: 0x55555555, 2: 0x33333333, 4: 0x0F0F0F0F, 8: 0x00FF00FF, 16: 0x0000FFFF}


def joined(parts: Sequence[Word]) -> Word:
    """Returns the parts side by side, with the first one lowest."""
    bits = sum(part.bits for part in parts)
    whole = constant(0, bits)
    position = 0
    for part in parts:
        whole ^= part.resized(bits) << position
        position += part.bits
    return whole


def lanes(word: Word, bits: int) -> list[Word]:
    """Returns the parts of `bits` bits that make up a word, with the lowest one first."""
    return [word.field(low, bits) for low in range(0, word.bits, bits)]


def rotated_right(word: Word, amount: Word) -> Word:
    """Rotates 32 bits by the low five bits of `amount`."""
    if amount.known is None:
        return (joined([word, word]) >> amount.resized(5)).resized(32)
    distance = amount.known % 32
    return word >> distance | word << (32 - distance)


def swapped_groups(word: Word, *sizes: int) -> Word:
    """Swaps every two neighbouring groups of bits, for each of these sizes of a group."""
    for size in sizes:
        lower = _LOWER_GROUPS[size]
        word = (word & lower) << size ^ (word >> size & lower)
    return word


def set_bits(word: Word) -> Word:
    """Counts the ones among 32 bits."""
    for size, lower in _LOWER_GROUPS.items():
        word = (word & lower) + (word >> size & lower)
    return word


def leading_zeros(word: Word) -> Word:
    """Counts the zeros above the highest one, by halving the word. Its width is a power of two."""
    rest = word
    digits: list[Word] = []
    while rest.bits > 1:
        low, high = lanes(rest, rest.bits // 2)
        high_is_empty = high.equals(0)
        digits.insert(0, high_is_empty)
        rest = choose(high_is_empty, low, high)
    return choose(rest, joined(digits).resized(word.bits), constant(word.bits, word.bits))


def carry(left: Word, right: Word) -> Word:
    """Returns the carry out of a sum. It shares its gates with the sum itself."""
    bits = left.bits + 1
    return (left.resized(bits) + right.resized(bits)).sign


def borrow(left: Word, right: Word) -> Word:
    """Returns the borrow out of a difference. It shares its gates with the difference itself."""
    bits = left.bits + 1
    return (left.resized(bits) - right.resized(bits)).sign


def sum_overflows(left: Word, right: Word) -> Word:
    """Says whether a signed sum overflows, which is when the carries into and out of its top bit differ."""
    return carry(left, right) ^ (left + right).sign ^ left.sign ^ right.sign


def difference_overflows(left: Word, right: Word) -> Word:
    return borrow(left, right) ^ (left - right).sign ^ left.sign ^ right.sign


def is_less(left: Word, right: Word) -> Word:
    """Compares two signed words."""
    if right.known == 0:
        return left.sign
    return left.is_below(right) ^ left.sign ^ right.sign


def negated_if(condition: Word, word: Word) -> Word:
    return (word ^ condition.sign_extended(word.bits)) + condition.resized(word.bits)


def magnitude(word: Word) -> Word:
    return negated_if(word.sign, word)


def signed_quotient(left: Word, right: Word) -> Word:
    """Returns the quotient rounded toward zero. A division by zero is left to the caller."""
    return negated_if(left.sign ^ right.sign, magnitude(left).divided_by(magnitude(right)))


def saturated(word: Word, bits: int, is_signed: bool) -> tuple[Word, Word]:
    """Returns the number of `bits` bits that is nearest to a signed word, and whether the two differ.

    The number has the width of the word.
    """
    below_zero = word.sign.sign_extended(word.bits)
    if is_signed:
        fits = ((word ^ below_zero) >> (bits - 1)).equals(0)
        limit = below_zero ^ ((1 << (bits - 1)) - 1)
    else:
        fits = (word >> bits).equals(0)
        limit = ~below_zero & ((1 << bits) - 1)
    return choose(fits, word, limit), ~fits
