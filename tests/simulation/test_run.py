"""Drawing shares, labelling them, and recombining outputs."""

import pytest

from coco import run
from coco.cpu import load_core
from coco.labels.program import program_labels
from coco.simulation.runner import execute
from coco.support.errors import CocoError

from helpers.running import assemble, write_source

SHARINGS = """ebreak
# coco: secret a = x5 ^ x6 ^ x7
# coco: secret c = x8 - x9
# coco: secret n = x10[11:4] ^ x10[23:16]
# coco: secret key = k0[4] ^ k1[4]
# coco: secret s = s0[4] + s1[4] mod 3329 as u16
# coco: public p = x11
# coco: random x12
# coco: output a = x5 ^ x6 ^ x7
# coco: output c = x8 - x9
# coco: output n = x10[11:4] ^ x10[23:16]
# coco: output key = k0[4] ^ k1[4]
# coco: output s = s0[4] + s1[4] mod 3329 as u16
.data; k0: .zero 4; k1: .zero 4; s0: .word -1; s1: .word -1"""
VALUES = {"a": "0000beef", "c": "00000005", "n": "a7", "key": "00112233", "s": "000d0100"}


def run_text(folder, text, **options):
    return run([write_source(folder, text)], "ibex", simulator="builtin", **options)


def test_shares_add_up_to_the_given_values(tmp_path):
    result = run_text(tmp_path, SHARINGS, values={**VALUES, "a": "0xBEEF", "p": "7"})
    assert result.outputs == VALUES
    register, symbols = result.execution.register, result.execution.program.symbols

    def word(name, offset, size):
        return int.from_bytes(result.execution.memory(symbols[name].address + offset, size), "little")

    assert register(5) ^ register(6) ^ register(7) == 0xBEEF
    assert (register(8) - register(9)) % 2**32 == 5
    assert (register(10) >> 4 ^ register(10) >> 16) & 0xFF == 0xA7
    assert register(10) & ~0xFF0FF0 == 0
    assert register(11) == 7
    assert word("k0", 0, 4) ^ word("k1", 0, 4) == 0x33221100
    assert [(word("s0", at, 2) + word("s1", at, 2)) % 3329 for at in (0, 2)] == [3328, 1]
    assert all(word(share, at, 2) < 3329 for share in ("s0", "s1") for at in (0, 2))


def test_the_seed_draws_the_shares_and_the_other_values(tmp_path):
    first, again, other = (run_text(tmp_path, SHARINGS, values={"a": "1"}, seed=seed) for seed in (1, 1, 2))
    assert first.outputs == again.outputs
    assert first.outputs["a"] == other.outputs["a"]
    assert first.outputs["key"] != other.outputs["key"]
    assert all(
        first.execution.register(number) != other.execution.register(number)
        for number in (5, 6, 7, 8, 9, 11, 12)
    )


def test_run_needs_no_secret_and_goes_past_a_stop(tmp_path):
    result = run_text(tmp_path, "li x5, 0x2a\n# coco: stop\naddi x5, x5, 1\nebreak\n# coco: output y = x5")
    assert result.to_dict() == {"outputs": {"y": "0000002b"}, "cycles": result.cycles, "instructions": 2}
    assert result.cycles > 2
    with pytest.raises(CocoError, match=r"test\.S: the program labels no secret"):
        program_labels(result.execution)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("kez", "00", "the program has no secret or public value 'kez'; did you mean 'key'?"),
        ("x12", "00", "the program has no secret or public value 'x12'"),
        ("a", "12g4", "the value of 'a' must be hexadecimal, not '12g4'"),
        ("a", "", "the value of 'a' must be hexadecimal, not ''"),
        ("n", "100", "'n' has 8 bits, and 0x100 needs 9"),
        ("key", "001122", "'key' has 4 bytes and takes 8 hex digits, not 6"),
        ("s", "0000010d", "element 1 of 's' is 3329, not below its modulus 3329"),
    ],
)
def test_bad_values(name, value, message, tmp_path):
    with pytest.raises(CocoError) as error:
        run_text(tmp_path, SHARINGS, values={name: value})
    assert str(error.value) == message


def test_labels(tmp_path):
    program = assemble(tmp_path, SHARINGS)
    execution = execute(program, load_core("ibex"), simulator="builtin")
    labels, flops = program_labels(execution), execution.built.register_nets
    secrets = {secret.name: secret for secret in labels.secrets}

    def memory(name, bit, count):
        block, first = divmod(8 * program.symbols[name].address + bit, 2048)
        nets = execution.built.memory_nets()[execution.memory_map.blocks.index(block)]
        return tuple(nets[first : first + count].tolist())

    assert len(secrets) == 32 + 1 + 8 + 32 + 2
    assert secrets["a[3]"].shares == ((flops(5)[3],), (flops(6)[3],), (flops(7)[3],))
    assert secrets["n[0]"].shares == ((flops(10)[4],), (flops(10)[16],))
    assert secrets["key[9]"].shares == (memory("k0", 9, 1), memory("k1", 9, 1))
    assert secrets["c"].shares == (tuple(flops(8)), tuple(flops(9)))
    assert (secrets["c"].modulus, secrets["c"].subtracted) == (2**32, {1})
    assert (secrets["s[1]"].modulus, secrets["s[1]"].shares) == (
        3329,
        (memory("s0", 16, 12), memory("s1", 16, 12)),
    )
    assert labels.random == tuple(flops(12))
    assert labels.public == {net: f"p[{bit}]" for bit, net in enumerate(flops(11))}
    assert labels.volatile == execution.built.netlist.signals["rng_i"].nets
