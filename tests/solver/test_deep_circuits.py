"""Circuits too deep to enumerate, whose verdicts follow from how their gadgets compose."""

from random import Random

import pytest

from bruteforce import gadgets
from bruteforce.builder import Builder
from bruteforce.judge import verify


def check(tmp_path, build, cycles, model="glitch+transition", order=1, features=(), solver="ladder"):
    builder = Builder(Random(1), set(features))
    build(builder)
    case = builder.finish(cycles)
    case.model, case.order = model, order
    return verify(case, tmp_path, solver)


def hpc2_chain(builder, length, shares=2):
    """HPC2 composes freely. Each product feeds the next two gadgets, and is mixed with an older value."""
    x, y = builder.secret(shares), builder.secret(shares)
    for _ in range(length):
        product = gadgets.hpc2(builder, x, y)
        x, y = y, [builder.register(builder.xor(left, right)) for left, right in zip(product, x, strict=True)]
    return y


@pytest.mark.parametrize("features", [(), ("rebuilt_xors",)])
def test_a_long_chain_of_hpc2_gadgets_is_proved(tmp_path, features):
    def build(builder):
        hpc2_chain(builder, 30)
        builder.case.labels = dict.fromkeys(builder.case.labels, "volatile_random")

    assert check(tmp_path, build, cycles=60, features=features)["verdict"] == "secure"


@pytest.mark.parametrize("shares", [2, 3])
def test_hpc2_is_proved_where_correlation_sets_raise_an_alarm(tmp_path, shares):
    def build(builder):
        gadgets.hpc2(builder, builder.secret(shares), builder.secret(shares))

    assert check(tmp_path, build, cycles=4, order=shares - 1)["verdict"] == "secure"
    assert check(tmp_path, build, cycles=4, order=shares - 1, solver="sat")["verdict"] == "unproven"


@pytest.mark.parametrize("chain_is_first", [True, False])
def test_a_long_chain_without_fresh_randomness_is_proved(tmp_path, chain_is_first):
    def build(builder):
        product = builder.secret(2)
        for _ in range(60):
            fresh = builder.secret(2)
            operands = (product, fresh) if chain_is_first else (fresh, product)
            product = gadgets.biryukov(builder, *operands)

    assert check(tmp_path, build, cycles=1, model="value")["verdict"] == "secure"


def test_the_registered_biryukov_and_is_proved_under_glitches(tmp_path):
    def build(builder):
        x, y = builder.secret(2), builder.secret(2)
        inverse = builder.gate("NOT", y[1])
        for share in x:
            builder.xor(
                builder.register(builder.gate("AND", share, y[0])),
                builder.register(builder.gate("OR", share, inverse)),
            )

    assert check(tmp_path, build, cycles=3)["verdict"] == "secure"


def test_a_leak_over_too_many_bits_to_enumerate_is_confirmed_by_sampling(tmp_path):
    """The AND of two parities of 40 secrets each is 1 or 0 for given secrets, so the bias is 1."""

    def build(builder):
        words = [[builder.secret(2) for _ in range(40)] for _ in range(2)]
        sums = [[builder.xor(*shares) for shares in zip(*word, strict=True)] for word in words]
        builder.xor(*gadgets.isw(builder, *sums))

    report = check(tmp_path, build, cycles=1, model="value")
    (finding,) = report["findings"]
    witness = finding["witness"]
    assert (report["verdict"], witness["method"], witness["bias"]) == ("leak", "sampling", 1)
    assert witness["p_value"] < 1e-12
    for secrets, probability in zip(witness["secrets"], witness["probabilities"], strict=True):
        parities = [sum(secrets.get(f"secret {n}", 0) for n in range(low, low + 40)) % 2 for low in (0, 40)]
        assert probability == parities[0] & parities[1]


def test_a_leak_too_faint_to_sample_is_unproven_and_never_secure(tmp_path):
    """The secret shows only when 60 masks are all 1."""

    def build(builder):
        x = builder.secret(2)
        rare = x[0]
        for _ in range(60):
            rare = builder.gate("AND", rare, builder.mask())
        builder.gate("AND", rare, x[1])

    report = check(tmp_path, build, cycles=1, model="value")
    assert report["verdict"] == "unproven"
    (finding,) = report["findings"]
    assert (finding["status"], finding["secrets"], finding["witness"]) == ("unproven", ("secret 0",), None)
