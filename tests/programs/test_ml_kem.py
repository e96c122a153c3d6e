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


@pytest.mark.parametrize(
    ("files", "flawed_code"),
    [
        (["kernels/comparison.c", "folding.c", "twins/partial_results.c"], "own.share[0] ^ own.share[1]"),
        (["kernels/conversion.c", "conversion.c", "twins/biased_mask.c"], "random_word() & 0xfff"),
        (["kernels/folding.c", "twins/missing_refresh.c"], "masked_word masked_all_set("),
    ],
    ids=["partial results", "biased mask", "missing refresh"],
)
def test_a_twins_flaw_is_confirmed_and_traced(files, flawed_code, first_leak_suffices, monkeypatch):
    """A flaw in a call of an inlined gadget has no instruction of its own, so its function stands for it."""
    monkeypatch.setattr("coco.verification.flows.program.diagnose", lambda *_: None)
    report = coco.verify([FOLDER / file for file in files], "rv32", model="value")
    finding, context = report.ranked[0], report.context
    assert finding.witness is not None
    written = [write.code for trail in finding.trails for write in trail.writes if write.code]
    places = [*finding.instructions, *written, *(context.calls[index] for index in finding.calls)]
    in_twin = [place for place in places if (place.file or "").endswith(files[-1])]
    assert any(flawed_code in context.sources[place.file][place.line - 1] for place in in_twin)


def test_a_long_proof_names_the_function_that_it_has_come_to():
    stages = set()

    class Listener(coco.Monitor):
        def tick(self, stage, done=0, total=None):
            stages.add(stage)

    files = ["kernels/transform.c", "polynomial.c", "encoding.c", "keccak.c"]
    report = coco.verify([FOLDER / file for file in files], "rv32", model="value", monitor=Listener())
    assert (report.verdict, report.context.timeline.cycles) == ("secure", 5000)
    assert "Verifying, in main" in stages
