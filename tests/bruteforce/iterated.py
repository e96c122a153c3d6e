"""Draws circuits whose proof must outlast many cycles with no fresh masks: state machines and tables.

Most of them are secure for a while. What may then leak is a bias, or an old value that comes back.
"""

from bruteforce.gadgets import dom, hpc2, isw_with_registers
from bruteforce.logic import BINARY, add

MILD_FEATURES = {"rebuilt_xors", "publics", "starts_low", "late_start", "unknowns", "omitted_flops"}


def state_machine(builder):
    """Adds a few shared bits that go through the same round in every cycle. Not every round is uniform."""
    rng, case = builder.rng, builder.case
    builder.features &= MILD_FEATURES
    has_glitches = "glitch" in case.model
    share_count = rng.choice((3, 3, 3, 2) if has_glitches else (2, 2, 3))
    inputs = [builder.secret(share_count) for _ in range(3 if share_count == 3 else rng.choice((3, 4)))]
    state = [[builder.register() for _ in shares] for shares in inputs]
    masks = [builder.mask() for _ in range(rng.choice((0, 0, 1)))]
    builder.least_cycles = rng.randint(4, 7)

    bits = _round(builder, state, masks, takes_one_gate=has_glitches)
    if "transition" in case.model or rng.random() < 0.2:
        # The state moves between two sets of registers, and leaves constants behind.
        bits = [[_cleared_register(builder, net) for net in shares] for shares in bits]
        builder.least_cycles += 2
    for flops, loaded, computed in zip(state, inputs, bits, strict=True):
        for flop, first, later in zip(flops, loaded, computed, strict=True):
            case.cells[flop].data = builder.gate("MUX", first, later, builder.opening(1))
            if case.cells[flop].start not in (0, 1):
                case.cells[flop].start = 0
    _tap(builder, state, inputs)


def _cleared_register(builder, net):
    flop = builder.register(builder.from_cycle(1, net))
    builder.case.cells[flop].start = 0
    return flop


def _round(builder, state, masks, takes_one_gate):
    rng = builder.rng
    bits = [list(shares) for shares in state]
    for _ in range(1 if takes_one_gate else rng.randint(1, 2)):
        target, first, second = rng.sample(range(len(bits)), 3)
        keeps_target = rng.random() < 0.8
        bits[target] = _toffoli(builder, bits[target] if keeps_target else None, bits[first], bits[second])
    for _ in range(rng.randint(0, 0 if takes_one_gate else 2)):
        target, source = rng.sample(range(len(bits)), 2)
        bits[target] = list(map(builder.xor, bits[target], bits[source]))
    for mask in masks:
        shares = rng.choice(bits)
        shares[:2] = [builder.xor(share, mask) for share in shares[:2]]
    if rng.random() < 0.4:
        shares = rng.choice(bits)
        shares[0] = builder.xor(shares[0], builder.control())
    turn = rng.randrange(1, len(bits))
    return bits[turn:] + bits[:turn]


def _toffoli(builder, target, first, second):
    """Adds the shares of `target ^ first & second`. With three shares, each result misses one of them."""
    count, shares = len(first), []
    for own in range(count):
        other = (own + 1) % count
        pairs = [(own, own), (own, other), *([(other, own)] if count == 3 else [])]
        products = [builder.gate("AND", first[left], second[right]) for left, right in pairs]
        shares.append(builder.xor(*([target[own]] if target else []), *products))
    return shares


def _tap(builder, state, inputs):
    """Lets a share of the state meet another value late in the run. That may be one that was parked early."""
    rng, last_cycle = builder.rng, builder.least_cycles - 1
    for _ in range(rng.choice((0, 1, 1, 2))):
        share, other = (rng.choice(rng.choice(state)) for _ in range(2))
        kind = rng.choice(("parked", "parked", "parked product", "input", "state"))
        if kind == "input":
            other = rng.choice(rng.choice(inputs))
        elif kind == "parked product":
            other = builder.gate("AND", other, rng.choice(rng.choice(state)))
        if kind.startswith("parked"):
            parked = builder.register()
            builder.case.cells[parked].data = builder.gate(
                "MUX", other, parked, builder.opening(rng.randint(2, 3))
            )
            other = parked
        cycle = rng.randint(last_cycle - 2, last_cycle)
        met = builder.gate(
            rng.choice(BINARY), builder.from_cycle(cycle, share), builder.from_cycle(cycle, other)
        )
        if rng.random() < 0.3:
            flop = builder.case.cells[rng.choice(rng.choice(state))]
            flop.data = builder.xor(flop.data, builder.register(met))


def gadget_loop(builder):
    """Adds three shares that go round a masked AND with new masks in each cycle, for an attacker of order 2.

    A mask may be stale, and a share of the state may meet a parked one late in the run.
    """
    rng, case = builder.rng, builder.case
    builder.features &= MILD_FEATURES - {"late_start", "unknowns"}
    case.order = 2
    builder.least_cycles = rng.randint(3, 5)
    loaded = builder.secret(3)
    state = [builder.register() for _ in loaded]
    other = builder.secret(3) if rng.random() < 0.7 else [builder.register(share) for share in state]
    multiply = rng.choice((dom, dom, hpc2, hpc2, isw_with_registers))
    result = multiply(builder, *rng.sample([state, other], 2))
    if rng.random() < 0.5:
        result = list(map(builder.xor, result, other))
    for net, kind in case.labels.items():
        if kind != "public":
            case.labels[net] = "static_random" if rng.random() < 0.1 else "volatile_random"
    for flop, first, later in zip(state, loaded, result, strict=True):
        case.cells[flop].data = builder.gate("MUX", first, later, builder.opening(1))
        case.cells[flop].start = 0
    _tap(builder, [state], [loaded])


def recomputed_table(builder):
    """Adds a table under an input and an output mask, and a chain of look-ups in it. A mask may be faulty."""
    rng, case = builder.rng, builder.case
    builder.features &= {"starts_low", "late_start"}
    case.model = rng.choice(("value", "value", "value", "transition", case.model))
    width = rng.choice((2, 3, 3))
    is_arithmetic = rng.random() < 0.3
    if is_arithmetic:
        index, index_mask = builder.arithmetic_secret(1 << width, [1, 1])
    else:
        index, index_mask = map(list, zip(*(builder.secret(2) for _ in range(width)), strict=True))
    output_mask = [builder.mask() for _ in range(width)]
    slip = rng.choice(
        ("reused mask", "biased mask", "index mask on the output", "joined entries", *[None] * 4)
    )
    if slip == "reused mask":
        output_mask[0] = output_mask[1]
    elif slip == "biased mask":
        output_mask[0] = builder.gate("OR", output_mask[0], builder.mask())
    elif slip == "index mask on the output":
        output_mask[-1] = rng.choice(index_mask)

    table = _fill_table(builder, index_mask, output_mask, is_arithmetic)
    switch = [builder.register(bit) for bit in map(builder.xor, index_mask, output_mask)]
    entries = []
    for turn in range(rng.randint(1, 3)):
        selects = [builder.from_cycle(1 + 2 * turn, bit) for bit in index]
        columns = zip(*table, strict=True)
        entries.append([builder.register(_select(builder, selects, list(column))) for column in columns])
        index = [
            builder.register(builder.from_cycle(2 + 2 * turn, bit))
            for bit in map(builder.xor, entries[-1], switch)
        ]
    builder.least_cycles = 2 * len(entries) + 2
    if slip == "joined entries":
        builder.xor(
            *(
                builder.from_cycle(builder.least_cycles - 1, rng.choice(entry))
                for entry in (entries[0], entries[-1])
            )
        )


def _fill_table(builder, index_mask, output_mask, is_arithmetic):
    """Adds registers that hold f(row ^ m) ^ n for each row, or f(row + m) + n, for a random f."""
    rng, width = builder.rng, len(index_mask)
    zero = builder.from_cycle(99, builder.opening(99))
    one = builder.gate("NOT", zero)
    function = [[rng.choice((zero, one)) for _ in range(width)] for _ in range(1 << width)]
    adds_output = is_arithmetic and rng.random() < 0.5
    table = []
    for row in range(1 << width):
        row_bits = [(zero, one)[row >> bit & 1] for bit in range(width)]
        argument = (
            add(builder, row_bits, index_mask)
            if is_arithmetic
            else list(map(builder.xor, row_bits, index_mask))
        )
        value = [_select(builder, argument, list(column)) for column in zip(*function, strict=True)]
        masked = add(builder, value, output_mask) if adds_output else map(builder.xor, value, output_mask)
        table.append([builder.register(bit) for bit in masked])
    return table


def _select(builder, selects, choices):
    for select in selects:
        choices = [
            builder.gate("MUX", *choices[pair : pair + 2], select) for pair in range(0, len(choices), 2)
        ]
    return choices[0]
