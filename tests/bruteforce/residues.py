"""Draws circuits that add and subtract shares and masks modulo a small q, sometimes wrongly."""

from bruteforce.logic import add

MODULI = (3, 3, 5, 5, 6, 7)
SLIPS = ("wrong modulus", "missing reduction", "mask of another modulus", "reused mask", "late mask")


def modular_sums(builder):
    """Adds a chain that folds all the shares of a secret into one word, under a mask below the modulus."""
    rng, case = builder.rng, builder.case
    builder.features &= {"rebuilt_xors"}
    # With glitches, the adders' carries leak in nearly every case.
    case.model = rng.choice(("value", "value", "value", "transition", case.model))
    modulus = rng.choice(MODULI)
    share_count = rng.choice((2, 2, 3)) if modulus == 3 else 2
    shares = builder.arithmetic_secret(modulus, [rng.choice((1, -1)) for _ in range(share_count)])
    slip = rng.choice(SLIPS) if rng.random() < 0.45 else None
    width = len(shares[0])
    mask = builder.random_word(modulus + 1 if slip == "mask of another modulus" else modulus, False, 0)[
        :width
    ]
    terms = [mask, *shares]
    if slip == "late mask":
        terms.reverse()
    elif slip == "reused mask":
        terms.append(mask)

    arithmetic = _Arithmetic(builder, width)
    total = terms[0]
    for term in terms[1:]:
        if slip == "missing reduction":
            total = add(builder, total, term)
        else:
            total = arithmetic.sum(total, term, modulus - 1 if slip == "wrong modulus" else modulus)
        if rng.random() < 0.6:
            total = [builder.register(bit) for bit in total]
    builder.least_cycles = len(terms)


class _Arithmetic:
    """Adds gates on words of one width. A bit is a net, or a constant as a `bool`."""

    def __init__(self, builder, width):
        self.builder, self.width = builder, width

    def sum(self, left, right, modulus):
        """Adds the gates of a sum or of a difference, with a conditional correction by the modulus."""
        if self.builder.rng.random() < 0.5:
            total, carry = self.ripple(left, right, False)
            reduced, is_large = self.ripple([*total, carry], self.complement(modulus, self.width + 1), True)
            return [self.builder.gate("MUX", *pair, is_large) for pair in zip(total, reduced, strict=False)]
        total, is_positive = self.ripple(left, [self.xor(bit, True) for bit in right], True)
        is_negative = self.xor(is_positive, True)
        correction = [self.both(is_negative, not bit) for bit in self.complement(modulus, self.width)]
        return self.ripple(total, correction, False)[0]

    def complement(self, number, width):
        return [not (number >> position) & 1 for position in range(width)]

    def ripple(self, left, right, carry):
        total = []
        for x, y in zip(left, right, strict=True):
            differ = self.xor(x, y)
            total.append(self.xor(differ, carry))
            carry = self.xor(self.both(x, y), self.both(differ, carry))
        return total, carry

    def xor(self, x, y):
        if isinstance(x, bool):
            x, y = y, x
        if isinstance(x, bool):
            return x != y
        if isinstance(y, bool):
            return self.builder.gate("NOT", x) if y else x
        return self.builder.xor(x, y)

    def both(self, x, y):
        if isinstance(x, bool):
            x, y = y, x
        if isinstance(y, bool):
            return y and x
        return self.builder.gate("AND", x, y)
