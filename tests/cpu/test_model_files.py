"""A user's file adds the hidden storage of a chip to an instruction-level model."""

import pytest

import coco

from helpers.command_line import run_coco
from helpers.models import blamed, write_program

HEAD = 'format = 1\nextends = "thumb2"\nname = "chip"\n'
STORE_LATCH = (
    '[[storage]]\nname = "store latch"\ntakes = ["stored data"]\nholds = true\nadvice = "Store a zero."\n'
)
MULTIPLIER = '[[storage]]\nname = "multiplier"\ntakes = ["operand"]\nholds = true\ninstructions = ["mul*"]\n'
SHARES = "secret a = r0 ^ r1"
STORES = "str r0, [sp, #-4]; ldr r2, [sp, #-12]; nop; str r1, [sp, #-8]"


def model_file(folder, text, name="chip.toml"):
    path = folder / name
    path.write_text(text)
    return path


def test_a_latch_behind_the_store_port_outlives_a_load(tmp_path):
    program = write_program(tmp_path, "thumb2", SHARES, STORES)
    assert coco.verify(program, "thumb2").verdict == "secure"
    report = coco.verify(program, model_file(tmp_path, HEAD + STORE_LATCH))
    (finding,) = report.findings
    assert (finding.place, blamed(finding), finding.advice) == ("the store latch", [1, 4], "Store a zero.")
    assert report.subject["core"] == "chip"
    assert any(given.path.endswith("chip.toml") for given in report.provenance.inputs)


@pytest.mark.parametrize(
    ("between", "verdict"), [("add r5, r5, r6", "leak"), ("mul r5, r5, r6; nop", "secure")]
)
def test_only_the_named_instructions_write_a_storage(tmp_path, between, verdict):
    model_file(tmp_path, HEAD + MULTIPLIER, "base.toml")
    chip = model_file(tmp_path, 'format = 1\nextends = "base.toml"\nname = "chip"\n' + STORE_LATCH)
    program = write_program(tmp_path, "thumb2", SHARES, f"mul r2, r0, r4; {between}; mul r3, r4, r1")
    assert coco.verify(program, chip).verdict == verdict


def test_a_pattern_that_matches_nothing_is_noted(tmp_path):
    chip = model_file(tmp_path, HEAD + MULTIPLIER.replace('"mul*"', '"mul", "umul"'))
    report = coco.verify(write_program(tmp_path, "thumb2", SHARES, "muls r0, r4, r0"), chip)
    assert [note for note in report.notes if "pattern" in note] == [
        "No instruction of the run matches 'umul' of the multiplier. Is the pattern right?"
    ]


def test_a_suite_verifies_again_when_the_model_changes(tmp_path):
    write_program(tmp_path, "thumb2", SHARES, STORES)
    model_file(tmp_path, HEAD)
    (tmp_path / "suite.toml").write_text(
        '[[job]]\nprogram = "test.S"\ncore = "chip.toml"\nexpect = "secure"\n'
    )
    assert "secure at instruction level" in run_coco("check", "suite.toml", folder=tmp_path).stdout
    model_file(tmp_path, HEAD + STORE_LATCH)
    assert run_coco("check", "suite.toml", folder=tmp_path).returncode == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEAD + STORE_LATCH.replace("stored data", "store data"), "did you mean 'stored data'"),
        (HEAD + STORE_LATCH.replace("store latch", "result bus"), "which the model has already"),
        (HEAD + STORE_LATCH.replace("holds", "hold"), "did you mean 'holds'"),
        (HEAD + MULTIPLIER.replace("mul*", "eor.w"), "ends before its first dot"),
        (HEAD.replace("thumb2", "rv32") + MULTIPLIER.replace('"operand"', '"operand 3"'), "unknown word"),
        (HEAD + 'architecture = "rv32"\n', "'architecture' is not a known key"),
        ('format = 1\nname = "chip"\n' + STORE_LATCH, "needs a model to add to"),
        (HEAD + "".join(STORE_LATCH.replace("latch", str(number)) for number in range(32)), "at most 32"),
    ],
)
def test_a_faulty_file_is_refused_by_its_cause(tmp_path, text, cause):
    with pytest.raises(coco.CocoError, match=cause):
        coco.load_processor(model_file(tmp_path, text))
