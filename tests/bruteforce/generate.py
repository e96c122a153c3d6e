"""Draws a case from a seed. Each of the FAMILIES adds one kind of circuit to a builder."""

from random import Random

from bruteforce.assumptions import declassified_values, modular_words
from bruteforce.attacker import Attacker
from bruteforce.builder import Builder
from bruteforce.case import CLOCK, MODELS, Flop, Gate, is_part_of_a_cell
from bruteforce.gadgets import SHARE_COUNTS
from bruteforce.iterated import gadget_loop, recomputed_table, state_machine
from bruteforce.logic import BINARY, add, gated, scramble
from bruteforce.residues import modular_sums
from bruteforce.tables import TooLarge

ALLOWANCE = 30_000_000


def draw(seed, family=None, is_first_order=False):
    """Returns an `Attacker` on the seed's case. A case that is too large to enumerate is drawn again."""
    rng = Random(seed)
    family = family or FAMILIES[seed % len(FAMILIES)]
    while True:
        builder = Builder(rng)
        builder.case.family = family.__name__
        builder.case.model = rng.choice((*MODELS, "glitch+transition"))
        family(builder)
        if is_first_order:
            builder.case.order = 1
        try:
            return Attacker(builder.finish(cycles=max(rng.randint(1, 4), builder.least_cycles)), ALLOWANCE)
        except TooLarge:
            continue


def mutate(builder):
    """Makes one of the slips that designers make."""
    rng, case = builder.rng, builder.case
    nets = [net for net in case.cells if not is_part_of_a_cell(net)]
    gates = [net for net in nets if _combines_two_data_nets(case.cells[net])]
    masks = [net for net, kind in case.labels.items() if kind != "public"]
    net = rng.choice(gates)
    gate = case.cells[net]
    side = rng.randrange(2)
    slip = rng.choice(("lost mask", "wrong gate", "lost register", "wrong wire"))
    source = case.cells.get(gate.inputs[side])
    if slip == "lost mask" and masks:
        _lose_mask(case, gates, lost=rng.choice(masks), reused=rng.choice(masks))
    elif slip == "wrong gate":
        gate.kind = rng.choice(BINARY)
    elif slip == "lost register" and isinstance(source, Flop) and not is_part_of_a_cell(source.data):
        gate.inputs[side] = source.data
    else:
        earlier_nets = nets[: nets.index(net)]
        gate.inputs[side] = rng.choice(earlier_nets)


def _combines_two_data_nets(cell):
    return isinstance(cell, Gate) and cell.kind in BINARY and CLOCK not in cell.inputs


def _lose_mask(case, gates, lost, reused):
    """Lets the gates read `reused` in place of `lost` if it is defined earlier, or makes `lost` public."""
    nets = list(case.cells)
    if nets.index(reused) >= nets.index(lost):
        case.labels[lost] = "public"
        return
    for net in gates:
        gate = case.cells[net]
        gate.inputs = [reused if source == lost else source for source in gate.inputs]


def random_logic(builder):
    rng = builder.rng
    share_count = rng.choice((2, 2, 3, 4))
    builder.case.order = rng.randint(1, share_count - 1)
    pool = []
    for _ in range(rng.randint(1, 2)):
        pool += builder.secret(share_count)
    pool += [builder.mask() for _ in range(rng.randint(0, 3))]
    rng.shuffle(pool)
    scramble(builder, pool, rng.randint(3, 14))


def shared_bus(builder):
    """Adds shares that meet only behind gates and registers, so that timing decides."""
    rng = builder.rng
    shares = builder.secret(rng.choice((2, 2, 3)))
    builder.case.order = rng.randint(1, len(shares) - 1)
    bus, *lanes = [_lane_from(builder, share) for share in shares]
    for lane in lanes:
        kind = rng.choice(("MUX", "MUX", "OR", "AND", "XOR"))
        select = [builder.control()] if kind == "MUX" else []
        bus = builder.gate(kind, bus, lane, *select)
    scramble(builder, [bus], rng.randint(0, 2))


def _lane_from(builder, net):
    """Leads a net through a few masks, registers and gates, and returns the last of them."""
    for _ in range(builder.rng.randint(1, 3)):
        stage = builder.rng.choice(("mask", "register", "register", "gate", "gate"))
        if stage == "mask":
            net = builder.xor(net, builder.mask())
        elif stage == "register":
            net = builder.register(net)
        else:
            net = gated(builder, builder.control(), net)
    return net


def gadget(builder):
    """Adds one masked AND, with up to two slips."""
    rng = builder.rng
    multiply = rng.choice(list(SHARE_COUNTS))
    share_count = rng.choice(SHARE_COUNTS[multiply])
    builder.case.order = rng.choice((share_count - 1, rng.randint(1, share_count - 1)))
    multiply(builder, builder.secret(share_count), builder.secret(share_count))
    for _ in range(rng.choice((0, 1, 1, 2))):
        mutate(builder)


def gadget_chain(builder):
    """Adds two masked ANDs, of which the second reads the product of the first."""
    rng = builder.rng
    share_count = rng.choice((2, 2, 3))
    builder.case.order = rng.randint(1, share_count - 1)
    fitting = [multiply for multiply, counts in SHARE_COUNTS.items() if share_count in counts]
    first, second = rng.choices(fitting, k=2)
    x, y = builder.secret(share_count), builder.secret(share_count)
    product = first(builder, x, y)
    if rng.random() < 0.6:
        product = [builder.register(share) for share in product]
    other = builder.secret(share_count) if rng.random() < 0.5 else rng.choice((x, y))
    second(builder, *rng.sample([product, other], 2))
    if rng.random() < 0.4:
        mutate(builder)


def arithmetic(builder):
    """Adds an arithmetic sharing, and either an adder of two shares or random logic on their bits."""
    rng = builder.rng
    signs = [rng.choice((1, -1)) for _ in range(rng.choice((2, 2, 3)))]
    shares = builder.arithmetic_secret(rng.choice((4, 8, 16, 5, 11, 13)), signs)
    builder.case.order = rng.randint(1, len(shares) - 1)
    if rng.random() < 0.4:
        masked = add(builder, shares[0], [builder.mask() for _ in shares[0]])
        if rng.random() < 0.7:
            masked = [builder.register(bit) for bit in masked]
        shares = [masked, *shares[1:]]
    if rng.random() < 0.3:
        add(builder, shares[0], shares[1])
        return
    pool = []
    if rng.random() < 0.6:
        one_bit_of_each = [rng.choice(share) for share in shares]
        pool.append(builder.xor(*one_bit_of_each))
    for share in shares:
        pool += rng.sample(share, rng.randint(1, 2))
    pool += [builder.mask() for _ in range(rng.randint(0, 1))]
    scramble(builder, pool, rng.randint(0, 5))


FAMILIES = (
    random_logic,
    shared_bus,
    gadget,
    gadget_chain,
    arithmetic,
    modular_words,
    declassified_values,
    state_machine,
    recomputed_table,
    modular_sums,
)
SECOND_ORDER_FAMILIES = (gadget_loop,)
"""These are slow to enumerate, so they are drawn only by name."""
