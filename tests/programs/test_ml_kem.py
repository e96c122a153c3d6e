"""The masked ML-KEM-768 decapsulation gives kyber-py's keys, and the flaw of each twin is found."""

import struct
from random import Random

import pytest
from kyber_py.ml_kem import ML_KEM_768

import coco
from coco.support.resources import PROGRAMS

FOLDER = PROGRAMS / "ml_kem"
SOURCES = [path for path in sorted(FOLDER.glob("*.c")) if path.name != "whole.c"]
VECTOR_BYTES, PUBLIC_KEY_BYTES = 1152, 1184


def inputs_of(decapsulation_key, ciphertext):
    packed = int.from_bytes(decapsulation_key[:VECTOR_BYTES], "little")
    coefficients = [packed >> 12 * index & 0xFFF for index in range(768)]
    return {
        "s": struct.pack("<768H", *coefficients),
        "public_key": decapsulation_key[VECTOR_BYTES : VECTOR_BYTES + PUBLIC_KEY_BYTES],
        "public_key_hash": decapsulation_key[-64:-32],
        "z": decapsulation_key[-32:],
        "ciphertext": ciphertext,
    }


@pytest.mark.parametrize(("core", "flipped_byte"), [("rv32", None), ("thumb2", 1087)])
def test_valid_and_rejected_ciphertexts(core, flipped_byte):
    random = Random(f"{core} {flipped_byte}")
    public_key, decapsulation_key = ML_KEM_768.key_derive(random.randbytes(64))
    sent_key, ciphertext = ML_KEM_768._encaps_internal(public_key, random.randbytes(32))
    received = bytearray(ciphertext)
    if flipped_byte is not None:  # The message stays as it is, so only the comparison sees that.
        received[flipped_byte] ^= 1
    expected = ML_KEM_768.decaps(decapsulation_key, bytes(received))
    assert (expected == sent_key) == (flipped_byte is None)

    values = {name: value.hex() for name, value in inputs_of(decapsulation_key, received).items()}
    run = coco.run(SOURCES, core, values=values, max_cycles=20_000_000, stack=16384)
    assert run.to_dict()["outputs"] == {"shared_key": expected.hex()}


def own_lines(finding):
    return finding.instructions


def inlined_calls(finding):
    return [call for culprit in finding.instructions for call in culprit.inlined]


def lines_on_trails(finding):
    return [write.code for trail in finding.trails for write in trail.writes if write.code]


@pytest.mark.parametrize("core", ["rv32", "thumb2"])
@pytest.mark.parametrize(
    ("twin", "other_files", "flawed_code", "places_of"),
    [
        (
            "partial_results.c",
            ["kernels/comparison.c", "folding.c"],
            "own.share[0] ^ own.share[1]",
            own_lines,
        ),
        ("biased_mask.c", ["kernels/conversion.c", "conversion.c"], "random_word() & 0xfff", lines_on_trails),
        ("missing_refresh.c", ["kernels/folding.c"], "masked_and(word, masked_rotate(", inlined_calls),
    ],
    ids=["partial results", "biased mask", "missing refresh"],
)
def test_a_twins_flaw_is_confirmed_and_traced(
    core, twin, other_files, flawed_code, places_of, first_leak_suffices, monkeypatch
):
    monkeypatch.setattr("coco.verification.flows.program.diagnose", lambda *_: None)
    path = FOLDER / "twins" / twin
    numbered_lines = enumerate(path.read_text().splitlines(), 1)
    (flawed_line,) = [number for number, text in numbered_lines if flawed_code in text]
    finding = coco.verify([*(FOLDER / file for file in other_files), path], core, model="value").ranked[0]
    assert finding.witness is not None
    assert (str(path), flawed_line) in [(place.file, place.line) for place in places_of(finding)]


def test_a_long_proof_names_the_function_that_it_has_come_to():
    stages = set()

    class Listener(coco.Monitor):
        def tick(self, stage, done=0, total=None):
            stages.add(stage)

    files = ["kernels/transform.c", "polynomial.c", "encoding.c", "keccak.c"]
    report = coco.verify([FOLDER / file for file in files], "rv32", model="value", monitor=Listener())
    assert (report.verdict, report.context.timeline.cycles) == ("secure", 5000)
    assert "Verifying, in main" in stages
