"""Draws circuits with the labels of programs: words with a modulus or a sign, and declassified values."""

from bruteforce import gadgets
from bruteforce.case import Declassified, Sharing
from bruteforce.logic import BINARY, add, scramble

MODULI = (3, 4, 5, 6, 7, 8)
FEATURES = {"rebuilt_xors", "publics", "pulses", "late_start"}
"""A program's run has no x, and we keep to one step in each cycle."""
FIRST_RELEASE = 2
"""By the cycle before this one, the shares of every value have passed their registers."""


def modular_words(builder):
    """Adds logic on shares that may be signed, and on masks below a modulus that arrive during the run."""
    rng = builder.rng
    builder.features &= FEATURES
    share_count = rng.choice((2, 2, 3))
    builder.case.order = rng.randint(1, share_count - 1)
    masks = [_random_word(builder) for _ in range(rng.randint(1, 2))]
    if rng.random() < 0.6:
        shares = _word_secret(builder, share_count).shares
    else:
        shares = [[net] for net in builder.secret(share_count)]
    if len(shares[0]) > 1 and rng.random() < 0.25:
        width = min(len(shares[0]), len(masks[0]))
        shares = [add(builder, shares[0][:width], masks[0][:width]), *shares[1:]]

    arrival = max(word.cycle for word in builder.case.random_words)
    total = rng.choice(shares[0])
    for share in shares[1:]:
        if rng.random() < 0.7:
            total = builder.register(builder.xor(total, rng.choice(rng.choice(masks))))
        total = builder.xor(total, builder.from_cycle(arrival + rng.choice((0, 1, 1, 1)), rng.choice(share)))
    scramble(builder, [*map(rng.choice, masks), total], rng.randint(0, 3))
    builder.least_cycles = arrival + 2


def _random_word(builder):
    rng = builder.rng
    return builder.random_word(rng.choice((*MODULI, 12)), rng.random() < 0.4, cycle=rng.choice((0, 0, 1)))


def _word_secret(builder, share_count):
    rng = builder.rng
    signs = [rng.choice((1, -1)) for _ in range(share_count)]
    builder.arithmetic_secret(rng.choice(MODULI), signs, is_signed=rng.random() < 0.6)
    return builder.case.sharings[-1]


def declassified_values(builder):
    """Adds one or two declassified values, and logic and branches that show them or something else."""
    rng, case = builder.rng, builder.case
    builder.features &= FEATURES
    share_count = rng.choice((2, 2, 2, 3))
    case.order = rng.randint(1, share_count - 1)
    secrets = [builder.secret(share_count) for _ in range(rng.randint(2, 3))]
    fork, cycle = FIRST_RELEASE - 1, FIRST_RELEASE
    for _ in range(rng.randint(1, 2)):
        words = [_value(builder, secrets) for _ in range(rng.choice((1, 1, 2)))]
        fork = rng.randint(fork, cycle)
        case.declassified.append(
            Declassified(words, held_in=max(fork, FIRST_RELEASE), fork=fork, cycle=cycle)
        )
        cycle += rng.randint(0, 3)

    shown = []
    for value in case.declassified:
        for word in value.words:
            opening = value.cycle - 1 if rng.random() < 0.12 else value.cycle
            shown += _unmask_word(builder, word, opening)
    if rng.random() < 0.5:
        opening = rng.randint(FIRST_RELEASE, cycle)
        shares = rng.choice(secrets)
        if rng.random() < 0.3:
            shares = _share_wise_xor(builder, *rng.sample(secrets, 2))
        if rng.random() < 0.4:  # It shows only for some of the declassified values.
            gate = builder.register(rng.choice(shown))
            shares = [builder.gate("AND", share, gate) for share in shares]
        shown.append(builder.xor(*(builder.from_cycle(opening, share) for share in shares)))
    for _ in range(rng.choice((0, 1, 1, 2))):
        _branch(builder, shown, secrets)
    scramble(builder, [rng.choice(rng.choice(secrets)), *shown], rng.randint(0, 3))
    builder.least_cycles = case.declassified[-1].cycle + 2


def _value(builder, secrets):
    """Adds registers that come to hold the shares of a value, and returns that word."""
    rng = builder.rng
    first, second = rng.sample(secrets, 2)
    kind = rng.choice(("secret", "secret", "sum", "product", "word"))
    if kind == "word":
        word = _word_secret(builder, len(first))
        shares = [[builder.register(net) for net in share] for share in word.shares]
        is_signed = word.is_signed != (rng.random() < 0.05)
        return Sharing("value", shares, word.signs, word.modulus, is_signed)

    shares = list(first)
    if kind == "sum":
        shares = _share_wise_xor(builder, first, second)
    elif kind == "product":
        shares = list(gadgets.dom(builder, first, second))
    if rng.random() < 0.3:
        mask = builder.mask()
        shares[:2] = [builder.xor(share, mask) for share in shares[:2]]
    if rng.random() < 0.2:
        shares[0] = builder.gate("XOR", shares[0], builder.control())
    if rng.random() < 0.04:
        shares[0] = rng.choice(second)
    return Sharing("value", [[builder.register(share)] for share in shares], [1] * len(shares))


def _share_wise_xor(builder, first, second):
    return [builder.xor(*pair) for pair in zip(first, second, strict=True)]


def _unmask_word(builder, word, cycle):
    """Adds logic that combines a word's shares from a cycle on. Returns nets that may be free of masks."""
    if word.modulus == 2:
        return [builder.xor(*(builder.from_cycle(cycle, net) for (net,) in word.shares))]
    shares = [[builder.from_cycle(cycle, net) for net in share] for share in word.shares]
    return add(builder, shares[0], shares[1])[:2]


def _branch(builder, shown, secrets):
    """Adds an output that the environment reacts to. Registers may delay it, and it may gate a secret."""
    rng = builder.rng
    condition = rng.choice(shown)
    if rng.random() < 0.4:
        condition = builder.gate(rng.choice(BINARY), condition, rng.choice(shown))
    if rng.random() < 0.1:
        stray = rng.choice((rng.choice(secrets)[0], builder.control()))
        condition = builder.gate(rng.choice(BINARY), condition, stray)
    if rng.random() < 0.6:
        condition = builder.register(condition)
    last_release = builder.case.declassified[-1].cycle
    builder.case.branches.append(builder.from_cycle(last_release + rng.choice((-1, 0, 0, 1)), condition))
    if rng.random() < 0.3:
        builder.xor(*(builder.gate("AND", share, condition) for share in rng.choice(secrets)))
