"""Draws a case from a seed."""

from random import Random

from bruteforce.attacker import Attacker
from bruteforce.builder import Builder
from bruteforce.case import CLOCK, MODELS, Flop, Gate
from bruteforce.gadgets import SHARE_COUNTS
from bruteforce.tables import TooLarge

ALLOWANCE = 30_000_000
_BINARY = ("AND", "NAND", "OR", "NOR", "XOR", "XNOR")


def draw(seed):
    """An `Attacker` on the seed's case. A case that is too large to enumerate is drawn again."""
    rng, family = Random(seed), FAMILIES[seed % len(FAMILIES)]
    while True:
        builder = Builder(rng)
        builder.case.family = family.__name__
        builder.case.model = rng.choice((*MODELS, "glitch+transition"))
        family(builder)
        try:
            return Attacker(builder.finish(cycles=rng.randint(1, 4)), ALLOWANCE)
        except TooLarge:
            continue


def _scramble(b, pool, count):
    """Add `count` random cells over the nets in `pool`."""
    rng = b.rng
    for _ in range(count):
        first, second, third = rng.choice(pool), rng.choice(pool[-6:]), rng.choice(pool)
        forms = [
            (3, b.xor, first, second),
            (3, b.gate, rng.choice(_BINARY), first, second),
            (1, b.gate, "MUX", first, second, third),
            (0.5, b.gate, rng.choice(("NOT", "BUF")), second),
            (3, b.register, second),
            (2, _gated, b, first, second),
            (0.5 * ("unknowns" in b.features), b.gate_with_x, rng.choice(_BINARY), first),
        ]
        _, make, *arguments = rng.choices(forms, [form[0] for form in forms])[0]
        pool.append(make(*arguments))


def _gated(b, first, second):
    if b.rng.random() < 0.5:
        return b.gate("MUX", first, second, b.control())
    return b.gate(b.rng.choice(_BINARY[:4]), second, b.control())


def mutate(b):
    """Make one of the slips that designers make."""
    rng, case = b.rng, b.case
    nets = [net for net in case.cells if "$" not in net]
    gates = [net for net in nets if isinstance(case.cells[net], Gate) and case.cells[net].kind in _BINARY]
    gates = [net for net in gates if CLOCK not in case.cells[net].inputs]
    masks = [net for net, kind in case.labels.items() if kind != "public"]
    net = rng.choice(gates)
    gate, side, slip = case.cells[net], rng.randrange(2), rng.randrange(4)
    source = case.cells.get(gate.inputs[side])
    if slip == 0 and masks:
        lost, reused = rng.choice(masks), rng.choice(masks)
        if nets.index(reused) < nets.index(lost):
            for reader in map(case.cells.get, gates):
                reader.inputs = [reused if old == lost else old for old in reader.inputs]
        else:
            case.labels[lost] = "public"
    elif slip == 1:
        gate.kind = rng.choice(_BINARY)
    elif slip == 2 and isinstance(source, Flop) and "$" not in source.data:
        gate.inputs[side] = source.data
    else:
        gate.inputs[side] = rng.choice(nets[: nets.index(net)])


def random_logic(b):
    shares = b.rng.choice((2, 2, 3, 4))
    b.case.order = b.rng.randint(1, shares - 1)
    pool = [net for _ in range(b.rng.randint(1, 2)) for net in b.secret(shares)]
    pool += [b.mask() for _ in range(b.rng.randint(0, 3))]
    b.rng.shuffle(pool)
    _scramble(b, pool, b.rng.randint(3, 14))


def shared_bus(b):
    """Shares that meet only behind gates and registers, so that timing decides."""
    shares = b.secret(b.rng.choice((2, 2, 3)))
    b.case.order = b.rng.randint(1, len(shares) - 1)
    lanes = []
    for lane in shares:
        for _ in range(b.rng.randint(1, 3)):
            form = b.rng.randrange(5)
            if form == 0:
                lane = b.xor(lane, b.mask())
            else:
                lane = b.register(lane) if form < 3 else _gated(b, b.control(), lane)
        lanes.append(lane)
    bus = lanes[0]
    for lane in lanes[1:]:
        kind = b.rng.choice(("MUX", "MUX", "OR", "AND", "XOR"))
        bus = b.gate(kind, bus, lane, *([b.control()] if kind == "MUX" else []))
    _scramble(b, [bus], b.rng.randint(0, 2))


def gadget(b):
    multiply = b.rng.choice(list(SHARE_COUNTS))
    shares = b.rng.choice(SHARE_COUNTS[multiply])
    b.case.order = b.rng.choice((shares - 1, b.rng.randint(1, shares - 1)))
    multiply(b, b.secret(shares), b.secret(shares))
    for _ in range(b.rng.choice((0, 1, 1, 2))):
        mutate(b)


def gadget_chain(b):
    shares = b.rng.choice((2, 2, 3))
    b.case.order = b.rng.randint(1, shares - 1)
    first, second = b.rng.choices([kind for kind, counts in SHARE_COUNTS.items() if shares in counts], k=2)
    x, y = b.secret(shares), b.secret(shares)
    product = first(b, x, y)
    if b.rng.random() < 0.6:
        product = [b.register(share) for share in product]
    other = b.secret(shares) if b.rng.random() < 0.5 else b.rng.choice((x, y))
    second(b, *b.rng.sample([product, other], 2))
    if b.rng.random() < 0.4:
        mutate(b)


def arithmetic(b):
    rng = b.rng
    signs = [rng.choice((1, -1)) for _ in range(rng.choice((2, 2, 3)))]
    shares = b.arithmetic_secret(rng.choice((4, 8, 16, 5, 11, 13)), signs)
    b.case.order = rng.randint(1, len(shares) - 1)
    if rng.random() < 0.4:
        masked = [_add(b, shares[0], [b.mask() for _ in shares[0]]), *shares[1:]]
        shares = [[b.register(bit) for bit in masked[0]], *masked[1:]] if rng.random() < 0.7 else masked
    if rng.random() < 0.3:
        _add(b, shares[0], shares[1])
    else:
        pool = [b.xor(*(rng.choice(share) for share in shares))] if rng.random() < 0.6 else []
        pool += [bit for share in shares for bit in rng.sample(share, rng.randint(1, 2))]
        _scramble(b, pool + [b.mask() for _ in range(rng.randint(0, 1))], rng.randint(0, 5))


def _add(b, left, right):
    total, carry = [b.xor(left[0], right[0])], b.gate("AND", left[0], right[0])
    for x, y in zip(left[1:], right[1:], strict=True):
        differ = b.xor(x, y)
        total.append(b.xor(differ, carry))
        carry = b.gate("MUX", x, carry, differ)
    return total


FAMILIES = (random_logic, shared_bus, gadget, gadget_chain, arithmetic)
