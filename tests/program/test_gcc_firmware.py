"""A routine in an RV32IMC ELF file that GCC built with its own memory map, taken unchanged."""

import subprocess

import pytest

import coco
from coco import run
from coco.program.loading.load import load_program
from coco.program.model import BuildOptions
from coco.support.errors import CocoError

from helpers import FIXTURES
from helpers.toolchains import gcc

SOURCES = FIXTURES / "firmware"
CORE = "ibex_secured"
TARGET = ("-march=rv32imc", "-mabi=ilp32", "-O2", "-ffreestanding", "-nostdlib")


def build(output, *flags):
    command = [gcc(), *TARGET, "-Tlink.ld", *flags]
    subprocess.run(
        [*command, "reset.S", "main.c", "cipher.c", "refresh.S", "-o", output], cwd=SOURCES, check=True
    )
    return output


@pytest.fixture(scope="module")
def firmware(tmp_path_factory):
    return build(tmp_path_factory.mktemp("gcc") / "firmware.elf", "-g")


def calling(routine):
    return BuildOptions(labels=SOURCES / "labels.txt", entry=routine, args={"a0": "&state", "a1": "1"})


def in_memory(word):
    return word.to_bytes(4, "little").hex()


def test_the_memory_map_is_kept(firmware):
    program = load_program([firmware], calling("secure_round"))
    sections = {section.name: section for section in program.sections}
    assert (sections[".text"].address, sections[".data"].address) == (0x08000000, 0x20000000)
    assert sections[".data (load image)"].address == program.symbols["data_image"].address
    assert program.registers == {3: 0x20000400, 10: program.symbols["state"].address, 11: 1}


@pytest.mark.parametrize("flag", ["-gdwarf-4", "-gdwarf-5", "-g0"])
def test_source_lines(flag, tmp_path):
    program = load_program([build(tmp_path / "firmware.elf", flag)])
    found = program.instruction_at(program.symbols["refresh"].address)
    expected = (None, None, None) if flag == "-g0" else ("refresh.S", 4, "lw      t0, 8(a0)")
    assert (found.text, found.file, found.line, found.source) == ("lw x5, 8(x10)", *expected)


@pytest.mark.parametrize("routine", ["secure_round", "leaky_round"])
def test_a_routine_runs(firmware, routine):
    result = run([firmware], CORE, options=calling(routine), values={"word": in_memory(0xDEADBEEF)})
    assert result.outputs == {"result": in_memory(0xDEADBEEF ^ 0x1BADCAFE ^ 0x0F0F0F0F)}


def test_the_firmware_runs_from_reset(firmware, tmp_path):
    (tmp_path / "labels").write_text("output result = state[4] ^ state+4[4]")
    result = run([firmware], CORE, options=BuildOptions(labels=tmp_path / "labels"))
    assert result.outputs == {"result": in_memory(0x55AA00FF ^ 0x0F0F0F0F)}


def test_labels_that_start_up_code_would_erase_are_refused(firmware):
    cause = r"labels\.txt:1: state\[4\] is in \.bss, which start-up code overwrites; call a function"
    with pytest.raises(CocoError, match=cause):
        load_program([firmware], BuildOptions(labels=SOURCES / "labels.txt"))


def test_a_secure_routine_is_proved(firmware):
    assert coco.verify([firmware], core=CORE, options=calling("secure_round")).verdict == "secure"


def test_a_leak_is_traced_to_its_line(firmware):
    report = coco.verify([firmware], core=CORE, options=calling("leaky_round"))
    assert report.verdict == "leak"
    lines = {(culprit.file, culprit.line) for finding in report.findings for culprit in finding.instructions}
    assert lines == {("cipher.c", 9)}


def built_from(folder, source, *flags):
    (folder / "p.c").write_text(source)
    command = [gcc(), *TARGET, *flags, f"-T{SOURCES / 'link.ld'}", "p.c", "-o", "p.elf"]
    subprocess.run(command, cwd=folder, check=True)
    return folder / "p.elf"


def test_a_wipe_of_bss_is_refused_where_there_is_no_data(tmp_path):
    source = """int state[3], y;
        void _start(void) {
            for (volatile int *word = state; word < state + 3; word++) *word = 0;
            asm volatile("" ::: "memory");
            y = state[0] ^ state[1];
            asm volatile("ebreak" ::: "memory");
        }"""
    options = BuildOptions(labels=SOURCES / "labels.txt")
    with pytest.raises(
        CocoError, match=r"labels\.txt:1: `sw .* overwrites state\S* before anything reads it"
    ):
        coco.verify([built_from(tmp_path, source)], CORE, options=options, simulator="builtin")


@pytest.mark.parametrize("flag", ["-gdwarf-4", "-gdwarf-5"])
def test_a_variable_in_the_debug_information_is_not_taken_for_a_register(flag, tmp_path):
    elf = built_from(tmp_path, "int y; void _start(int s0) { int s1 = y; y = s0 ^ s1; }", flag)
    labels = tmp_path / "labels"
    for name in ("s0", "s1"):
        labels.write_text(f"secret a = t0 ^ {name}")
        with pytest.raises(CocoError, match=f"'{name}' is a register and a variable"):
            load_program([elf], BuildOptions(labels=labels))
    labels.write_text("secret a = t0 ^ s0[31:0]")
    (secret,) = load_program([elf], BuildOptions(labels=labels)).annotations
    assert [place.register for place in secret.places] == [5, 8]
