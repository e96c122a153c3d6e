"""The ANDs and the domain-oriented Keccak S-boxes of programs/swerv/, in their secure and plain forms."""

import random
import shutil

import pytest

from coco.support.resources import PROGRAMS

from helpers import shipped
from helpers.ciphers import bit_planes, chi, numbered
from helpers.long_cases import long_but_for

CORE = "swerv_secured"
FOLDER = PROGRAMS / "swerv"
ANDS = {"dom_and": 1, "isw_and": 1, "ti_and": 1, "trichina_and": 1, "dom_and_order2": 2, "dom_and_order3": 3}
SBOXES = {"dom_keccak_serial": 1, "dom_keccak_parallel": 1, "dom_keccak_memory": 1, "dom_keccak_order2": 2}
ORDERS = ANDS | SBOXES
IN_MEMORY = ["dom_keccak_memory", "dom_keccak_order2"]

both_forms = pytest.mark.parametrize("defines", [[], ["PLAIN"]], ids=["secure", "plain"])


def outputs(name, defines, values, seed):
    byte_order = "little" if name in IN_MEMORY else "big"
    values = {key: value.to_bytes(4, byte_order).hex() for key, value in values.items()}
    result = shipped.run(FOLDER / f"{name}.S", CORE, *defines, values=values, seed=seed)
    return {key: int.from_bytes(bytes.fromhex(value), byte_order) for key, value in result.outputs.items()}


def verify(name, *defines, folder=FOLDER, **settings):
    settings.setdefault("order", ORDERS[name])
    return shipped.verify(folder / f"{name}.S", CORE, *defines, timeout=300, **settings)


@both_forms
@pytest.mark.parametrize("name", ANDS)
def test_and(name, defines):
    rng = random.Random(name)
    for seed in range(2):
        a, b = rng.getrandbits(32), rng.getrandbits(32)
        assert outputs(name, defines, {"a": a, "b": b}, seed) == {"y": a & b}


@both_forms
@pytest.mark.parametrize("name", SBOXES)
def test_sbox_on_all_32_inputs(name, defines):
    inputs = random.Random(name).sample(range(32), 32)
    row = bit_planes(inputs, 5)
    assert outputs(name, defines, numbered("in", row), seed=1) == numbered("out", chi(row))


@pytest.mark.parametrize("name", ORDERS)
def test_secure_at_its_order(name):
    assert verify(name).verdict == "secure"


@pytest.mark.parametrize("name", ORDERS)
def test_plain_form_has_sound_masking(name):
    assert verify(name, "PLAIN", model="value").verdict == "secure"


@pytest.mark.parametrize("name", long_but_for(["dom_and", "ti_and", "dom_keccak_memory"], ORDERS))
def test_plain_form_leaks_to_one_probe(name):
    report = verify(name, "PLAIN", order=1)
    leaking_unit = "bus buffer" if name in IN_MEMORY else "forwarding network"
    units = {finding.unit for finding in report.findings if finding.witness}
    assert report.verdict == "leak"
    assert leaking_unit in units


def test_repeated_sbox_is_secure():
    once, thrice = verify("dom_keccak_memory"), verify("dom_keccak_memory", "REPEATS=3")
    assert thrice.verdict == "secure"
    assert thrice.cycles > 2.9 * once.cycles


@pytest.mark.usefixtures("first_leak_suffices")
@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("dom_and", "BEHIND_MASKING  11", "BEHIND_MASKING  10"),
        ("dom_keccak_serial", "BEHIND_MASKING  11", "BEHIND_MASKING  10"),
        ("dom_keccak_parallel", "APART           13", "APART           12"),
    ],
)
def test_one_nop_less_leaks(name, old, new, tmp_path):
    folder = shutil.copytree(PROGRAMS, tmp_path / "programs") / "swerv"
    padding = folder / "padding.inc"
    padding.write_text(padding.read_text().replace(old, new))
    assert verify(name, folder=folder).verdict == "leak"
