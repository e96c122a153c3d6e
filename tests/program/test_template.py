"""The labels file that `coco labels` drafts for a program."""

import re

import pytest

import coco

from helpers import FIXTURES
from helpers.command_line import run_coco
from helpers.toolchains import run_gcc

LIBRARY = FIXTURES / "unlabelled.c"
GUESSES = [
    "public count = a1[31:0]",
    "public generator_counter = generator.counter",
    "secret key = key.[0] ^ key.[1]",
    "secret mix_carry = mix.carry.[0] ^ mix.carry.[1]",
    "random pool",
    "secret s = s0+0[32] ^ s1+0[32]",
    *(f"secret state_M_{n}_S = state.M[{n}].S[0] ^ state.M[{n}].S[1]" for n in range(3)),
    "public state_rounds = state.rounds",
    "public t0 = t0+0[4]",
    "random from drbg_generate(a3, a4) returns 0",
    "random from next_noise as i16",
    "random from randombytes(a0, a1)",
    "random from trng_word as u64",
]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def guesses(template):
    return [line.split("#")[1].strip() for line in template.splitlines() if line.startswith("# ")]


def load_with(files, text, folder, **options):
    (folder / "filled.txt").write_text(text)
    return coco.load_program(files, coco.BuildOptions(labels="filled.txt", **options))


def uncommented(template):
    return re.sub("^#", "", template, flags=re.MULTILINE)


@pytest.mark.parametrize("file", [LIBRARY, "library.o"])
def test_the_guesses_are_valid_together(file, tmp_path):
    if file == "library.o":
        run_gcc(tmp_path, "-O2", "-g", "-c", LIBRARY, "-o", file)
    template = coco.program_label_template(file, options=coco.BuildOptions(entry="mix"))
    assert guesses(template) == GUESSES
    assert "words (uint32_t *) needs --arg 'a0=&VARIABLE'" in template
    assert load_with([file], template, tmp_path, entry="mix").annotations == ()
    program = load_with([file], uncommented(template), tmp_path, entry="mix")
    assert (len(program.annotations), len(program.random_sources)) == (11, 4)


def test_labels_that_exist_are_kept_and_not_guessed_again(tmp_path):
    given = ["secret t0 = key[4] ^ key+4[4]", "random from randombytes(a0, 4)"]
    (tmp_path / "old.txt").write_text("\n".join(given))
    arguments = ["--core", "ibex", "--labels", "old.txt", "--entry", "mix", "--arg", "a1=4", "-o", "new.txt"]
    assert run_coco("labels", LIBRARY, *arguments).returncode == 0
    template = (tmp_path / "new.txt").read_text()
    assert [line for line in template.splitlines() if line and not line.startswith("#")] == given
    assert set(GUESSES) - set(guesses(template)) == {GUESSES[0], GUESSES[2], GUESSES[10], GUESSES[13]}
    assert "public t0_ = t0+0[4]" in guesses(template)


def test_assembly_has_symbols_without_sizes_or_types(tmp_path):
    (tmp_path / "p.S").write_text("f: call get_random\n.data\nk0: .zero 8\nk1: .zero 8\nmasks: .zero 4\nend:")
    template = coco.program_label_template("p.S")
    assert guesses(template) == ["secret k = k0[8] ^ k1[8]", "random masks[4]", "random from get_random"]
    assert len(load_with(["p.S"], uncommented(template), tmp_path, entry="f").annotations) == 2


def test_an_inlined_generator_is_offered_only_with_its_source(tmp_path):
    source = "int state; int rng(void) { return state *= 5; } int main(void) { return rng() + 1; }"
    (tmp_path / "p.c").write_text(source)
    template = coco.program_label_template("p.c")
    (found,) = load_with(["p.c"], uncommented(template), tmp_path).random_sources
    assert found.name == "rng"
    run_gcc(tmp_path, "-O2", "-g", "-nostdlib", "-emain", "p.c", "-o", "p.elf")
    template = run_coco("labels", "p.elf").stdout
    assert guesses(template) == ["public state = state"]
    assert "has inlined 'rng'" in template


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["p.c", "--top", "x"], "--top is only for a design"),
        (["d.v", "--entry", "f"], "--entry is only for a program"),
    ],
)
def test_options_of_the_other_kind_are_refused(arguments, message):
    result = run_coco("labels", *arguments)
    assert result.returncode == 2
    assert message in result.stderr
