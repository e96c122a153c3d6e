"""Masked AND gates. Each takes a builder and two sharings, and returns a sharing of their product."""

from itertools import combinations


def _pair_masks(b, count):
    masks = {pair: b.mask() for pair in combinations(range(count), 2)}
    return masks | {(j, i): mask for (i, j), mask in masks.items()}


def dom(b, x, y):
    masks, shares = _pair_masks(b, len(x)), range(len(x))

    def term(i, j):
        product = b.gate("AND", x[i], y[j])
        return product if i == j else b.register(b.xor(product, masks[i, j]))

    return [b.xor(*(term(i, j) for j in shares)) for i in shares]


def isw(b, x, y, hold=lambda net: net):
    result = [b.gate("AND", left, right) for left, right in zip(x, y, strict=True)]
    for i, j in combinations(range(len(x)), 2):
        mask = b.mask()
        partial = hold(b.xor(mask, b.gate("AND", x[i], y[j])))
        result[i] = b.xor(result[i], mask)
        result[j] = b.xor(result[j], hold(b.xor(partial, b.gate("AND", x[j], y[i]))))
    return result


def isw_with_registers(b, x, y):
    return isw(b, x, y, b.register)


def hpc2(b, x, y):
    masks, result = _pair_masks(b, len(x)), []
    for i, share in enumerate(x):
        terms = [b.gate("AND", share, b.register(y[i]))]
        for j in set(range(len(x))) - {i}:
            terms.append(b.gate("AND", b.gate("NOT", share), b.register(masks[i, j])))
            terms.append(b.gate("AND", share, b.register(b.xor(y[j], masks[i, j]))))
        result.append(b.xor(*map(b.register, terms)))
    return result


def threshold(b, x, y):
    """Three shares; no output reads the input shares of its own index."""
    pairs = [((j, j), (j, k), (k, j)) for j, k in ((1, 2), (2, 0), (0, 1))]
    return [b.register(b.xor(*(b.gate("AND", x[i], y[j]) for i, j in terms))) for terms in pairs]


def biryukov(b, x, y):
    """Two shares and no mask."""
    inverse = b.gate("NOT", y[1])
    return [b.xor(b.gate("AND", share, y[0]), b.gate("OR", share, inverse)) for share in x]


SHARE_COUNTS = {
    dom: (2, 2, 3, 3, 4),
    isw: (2, 3, 4),
    isw_with_registers: (2, 3),
    hpc2: (2, 2, 3),
    threshold: (3,),
    biryukov: (2,),
}
