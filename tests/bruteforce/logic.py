"""Adds the kinds of logic that several families of circuits have."""

from functools import partial

_BLOCKING = ("AND", "NAND", "OR", "NOR")
BINARY = (*_BLOCKING, "XOR", "XNOR")


def scramble(builder, pool, count):
    """Adds `count` random cells, each of which reads nets of `pool` and then joins it."""
    rng = builder.rng
    weight_of_x = 0.5 if "unknowns" in builder.features else 0
    for _ in range(count):
        first, recent, third = rng.choice(pool), rng.choice(pool[-6:]), rng.choice(pool)
        weighted_cells = [
            (3, partial(builder.xor, first, recent)),
            (3, partial(builder.gate, rng.choice(BINARY), first, recent)),
            (1, partial(builder.gate, "MUX", first, recent, third)),
            (0.5, partial(builder.gate, rng.choice(("NOT", "BUF")), recent)),
            (3, partial(builder.register, recent)),
            (2, partial(gated, builder, first, recent)),
            (weight_of_x, partial(builder.gate_with_x, rng.choice(BINARY), first)),
        ]
        weights, cells = zip(*weighted_cells, strict=True)
        (add_cell,) = rng.choices(cells, weights)
        pool.append(add_cell())


def gated(builder, alternative, net):
    """Adds a gate in which a control net passes `net`, or else a constant or `alternative`."""
    if builder.rng.random() < 0.5:
        return builder.gate("MUX", alternative, net, builder.control())
    return builder.gate(builder.rng.choice(_BLOCKING), net, builder.control())


def add(builder, left, right):
    """Adds a ripple-carry adder, and returns the bits of the sum."""
    total = [builder.xor(left[0], right[0])]
    carry = builder.gate("AND", left[0], right[0])
    for x, y in zip(left[1:], right[1:], strict=True):
        differ = builder.xor(x, y)
        total.append(builder.xor(differ, carry))
        carry = builder.gate("MUX", x, carry, differ)
    return total
