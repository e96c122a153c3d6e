"""Masked AND gates. Each takes a builder and two sharings, and returns a sharing of their product."""

from itertools import combinations


def _pair_masks(builder, share_count):
    """Returns one mask for each pair of shares, under both orders of their indices."""
    masks = {}
    for i, j in combinations(range(share_count), 2):
        masks[i, j] = masks[j, i] = builder.mask()
    return masks


def dom(builder, x, y):
    masks = _pair_masks(builder, len(x))
    indices = range(len(x))

    def term(i, j):
        product = builder.gate("AND", x[i], y[j])
        if i == j:
            return product
        return builder.register(builder.xor(product, masks[i, j]))

    result = []
    for i in indices:
        terms = [term(i, j) for j in indices]
        result.append(builder.xor(*terms))
    return result


def isw(builder, x, y, hold=lambda net: net):
    """Builds the AND of Ishai, Sahai and Wagner. Each partial sum goes through `hold`."""
    result = [builder.gate("AND", left, right) for left, right in zip(x, y, strict=True)]
    for i, j in combinations(range(len(x)), 2):
        mask = builder.mask()
        first_term = hold(builder.xor(mask, builder.gate("AND", x[i], y[j])))
        result[i] = builder.xor(result[i], mask)
        both_terms = hold(builder.xor(first_term, builder.gate("AND", x[j], y[i])))
        result[j] = builder.xor(result[j], both_terms)
    return result


def isw_with_registers(builder, x, y):
    return isw(builder, x, y, builder.register)


def hpc2(builder, x, y):
    gate, register = builder.gate, builder.register
    masks = _pair_masks(builder, len(x))
    result = []
    for i, share in enumerate(x):
        terms = [gate("AND", share, register(y[i]))]
        for j in range(len(x)):
            if j != i:
                terms.append(gate("AND", gate("NOT", share), register(masks[i, j])))
                terms.append(gate("AND", share, register(builder.xor(y[j], masks[i, j]))))
        result.append(builder.xor(*map(register, terms)))
    return result


def threshold(builder, x, y):
    """Builds an AND of three shares, in which no output reads the input shares of its own index."""
    result = []
    for j, k in ((1, 2), (2, 0), (0, 1)):
        terms = [builder.gate("AND", x[left], y[right]) for left, right in ((j, j), (j, k), (k, j))]
        result.append(builder.register(builder.xor(*terms)))
    return result


def biryukov(builder, x, y):
    """Builds an AND of two shares that needs no mask."""
    inverse = builder.gate("NOT", y[1])
    return [builder.xor(builder.gate("AND", share, y[0]), builder.gate("OR", share, inverse)) for share in x]


SHARE_COUNTS = {
    dom: (2, 2, 3, 3, 4),
    isw: (2, 3, 4),
    isw_with_registers: (2, 3),
    hpc2: (2, 2, 3),
    threshold: (3,),
    biryukov: (2,),
}
"""The numbers of shares to draw from for each gadget. One that is listed twice is twice as likely."""
