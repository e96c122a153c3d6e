"""C, object files and ELF files for Cortex-M, and code that meets the wrong core."""

from pathlib import Path

import pytest

import coco
from coco.program.loading.flags import header_flags
from coco.program.model import BuildOptions
from coco.program.targets import THUMB2_TARGET
from coco.support.errors import CocoError

from helpers import FIXTURES
from helpers.thumb_builds import CORTEX_M4, load, refusal, tool, written

FIRMWARE = FIXTURES / "firmware"
USE_THUMB = "this is Thumb-2 code, not RISC-V; use --core thumb2"
USE_RV32 = "this is RISC-V code, not Thumb-2; use --core rv32, or a netlist such as --core ibex_secured"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def outputs(files, values=None, **options):
    return coco.run(written(files), "thumb2", options=BuildOptions(**options), values=values or {}).outputs


def verdict(files, model="glitch+transition", **options):
    return coco.verify(written(files), "thumb2", model=model, options=BuildOptions(**options)).verdict


def in_memory(*words):
    return b"".join(word.to_bytes(4, "little") for word in words).hex()


def test_c_with_the_library_on_the_smallest_processor():
    source = """#include <setjmp.h>
        #include <string.h>
        void undefined(void);
        volatile unsigned a = 1000, b = 7;
        struct { unsigned word[40]; } from = {{1, 2, 3}}, to;
        unsigned y[4];
        jmp_buf place;
        // coco: output y
        int main(void) {
            to = from;
            memset(y, 0x11, b + 9);
            memcpy((char *)y + 13, to.word + 1, b - 6);
            y[0] = a / b;
            if (!b) undefined();
            if (setjmp(place) == 0) longjmp(place, 0);
            y[1] = to.word[2];
            return 0;
        }"""
    expected = in_memory(1000 // 7, 3, 0x11111111, 0x11110211)
    assert outputs({"p.c": source}, cflags=["-mcpu=cortex-m0"]) == {"y": expected}


@pytest.mark.parametrize("call", ["memcpy(to, from, 8)", "memcpy(from, to, 8)", "memset(from, 0, 8)"])
def test_the_supplied_routines_keep_neighbouring_shares_apart(call):
    source = f"""#include <string.h>
        unsigned from[2], to[2];
        // coco: secret k = from.[0] ^ from.[1]
        int main(void) {{ {call}; return 0; }}"""
    assert verdict({"p.c": source}) == "secure"


def test_a_call_of_an_undefined_function_is_named():
    with pytest.raises(CocoError, match=r"p\.s:2: .*'elsewhere'"):
        outputs({"p.s": "_start: nop\nbl elsewhere\nbkpt"})


def test_c_as_written_keeps_an_operation_that_cancels():
    source = """unsigned long long a0, a1, y;
        // coco: secret a = a0 ^ a1
        int main(void) { unsigned long long plain = a0 ^ a1; y = plain ^ a1; return 0; }"""
    assert verdict({"p.c": source}, "value") == "secure"
    assert verdict({"p.c": source}, "value", as_written=True) == "leak"


@pytest.mark.parametrize("stop", ["finish();", 'asm volatile("bl finish" ::: "lr");'])
def test_no_work_moves_behind_a_stop_in_assembly(stop):
    source = f"""unsigned k[2], y;
        void finish(void);
        // coco: secret k = k.[0] ^ k.[1]
        int main(void) {{ unsigned plain = k[0] ^ k[1]; {stop} y = plain; return 0; }}"""
    finish = ".global finish\nfinish: @ coco: stop\nbx lr"
    assert verdict({"p.c": source, "finish.s": finish}, "value") == "leak"


def test_sources_of_randomness_use_the_argument_registers():
    source = """void fill(void *, unsigned);
        unsigned long long draw(void);
        // coco: random from fill(r0, r1)
        // coco: random from draw
        int main(void) { char buffer[4]; fill(buffer, 4); return draw(); }"""
    fill, draw = load({"p.c": source}).random_sources
    assert (fill.arguments, fill.results, draw.results) == ((0, 1), (0,), (0, 1))
    cause = refusal({"p.c": source.replace("r0, r1", "a0, a1")})
    assert "expected one of the argument registers r0 to r3" in cause


MANY_ARGUMENTS = """int y;
    // coco: output y
    int twice(int x) { return 2 * x; }
    void f(int a, int (*g)(int), long long c, int *out, int e) { *out = g(a) + c + e; }"""


def test_arguments_in_registers_and_on_the_stack():
    args = {"r0": "3", "r1": "&twice", "r2": "10"}
    with pytest.raises(CocoError, match=r"an argument on the stack, give it with --arg 'sp\+[04]=VALUE'"):
        outputs({"p.c": MANY_ARGUMENTS}, entry="f", args=args)
    args |= {"sp+0": "&y", "sp+4": "100"}
    assert outputs({"p.c": MANY_ARGUMENTS}, entry="f", args=args) == {"y": in_memory(116)}


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ({"sp+2": "1"}, "a multiple of 4 below 256"),
        ({"sp+0": "1", "sp": "64"}, "cannot set both sp and a word on the stack"),
        ({"lr": "1"}, "holds the call's return address"),
        ({"a0": "1"}, "unknown register 'a0'; only RISC-V has it"),
    ],
)
def test_bad_arguments(args, cause):
    assert cause in refusal({"p.s": "f: bx lr"}, entry="f", args=args)


def test_the_template_follows_the_calling_convention():
    source = (
        "void randombytes(char *, int); void f(int a, long long b, char *out) { randombytes(out, a + b); }"
    )
    options = BuildOptions(entry="f")
    text = coco.program_label_template(written({"p.c": source}), options=options, architecture="thumb2")
    for guess in (
        "public a = r0[31:0]",
        "'r2=NUMBER'",
        "'sp+0=&VARIABLE'",
        "random from randombytes(r0, r1)",
    ):
        assert guess in text


@pytest.fixture(scope="module")
def firmware(tmp_path_factory):
    """The firmware of the tests with GCC, linked for a microcontroller's flash and RAM."""
    folder = tmp_path_factory.mktemp("firmware")
    objects = []
    for name in ("reset_thumb.S", "main.c", "cipher.c", "refresh_thumb.S"):
        objects.append(folder / f"{name}.o")
        flags = ("-g", "-O2", "-ffreestanding")
        tool(
            "clang",
            *CORTEX_M4,
            *flags,
            *header_flags(THUMB2_TARGET),
            "-c",
            FIRMWARE / name,
            "-o",
            objects[-1],
        )
    tool("ld.lld", "-T", FIRMWARE / "link.ld", *objects, "-o", folder / "firmware.elf")
    return folder / "firmware.elf"


def calling(routine):
    return {"labels": FIRMWARE / "labels.txt", "entry": routine, "args": {"r0": "&state", "r1": "1"}}


def test_an_elf_file_keeps_its_addresses_and_loses_its_thumb_bits(firmware):
    program = load({firmware: None})
    assert (program.entry, program.symbols["whitening"].address) == (0x08000000, 0x20000000)
    assert not [name for name in program.symbols if name.startswith("$")]
    first = program.instruction_at(program.symbols["refresh"].address)
    assert (first.text, Path(first.file).name, first.line) == ("ldr r1, [r0, #8]", "refresh_thumb.S", 7)


def test_an_elf_file_runs_from_reset(firmware):
    Path("labels").write_text("output result = state[4] ^ state+4[4]")
    assert outputs({firmware: None}, labels="labels") == {"result": in_memory(0x55AA00FF ^ 0x0F0F0F0F)}


def test_the_routines_of_an_elf_file_are_verified(firmware):
    assert verdict({firmware: None}, "value", **calling("secure_round")) == "secure"
    assert verdict({firmware: None}, "transition", **calling("leaky_round")) == "leak"


def test_an_object_file_is_linked(firmware):
    objects = {firmware.with_name(f"{name}.o"): None for name in ("main.c", "cipher.c", "refresh_thumb.S")}
    result = outputs(objects, {"word": in_memory(5)}, **calling("secure_round"))
    assert result == {"result": in_memory(5 ^ 0x1BADCAFE ^ 0x0F0F0F0F)}


@pytest.mark.parametrize(
    ("files", "architecture", "cause"),
    [
        ({"p.S": ".syntax unified\n_start: eor r0, r1, lsr #UNDEFINED"}, "rv32", USE_THUMB),
        ({"p.s": "_start: movs r0, #1"}, "rv32", USE_THUMB),
        ({"p.c": 'int main(void) { asm("eor r0, r0, r1"); }'}, "rv32", USE_THUMB),
        ({"p.s": "_start: xor x5, x5, x7 # one share\nebreak"}, "thumb2", USE_RV32),
        ({"p.c": 'int main(void) { asm("mv t0, t1"); }'}, "thumb2", USE_RV32),
        ({"p.s": "_start: eor x0, x1, x2"}, "thumb2", "this is AArch64 code, not Thumb-2"),
        ({"p.c": "// coco: random r4\nint main(void) {}"}, "rv32", "for such code use --core thumb2"),
        ({"p.c": "int main(void) { return }"}, "rv32", "p.c:1: expected expression"),
    ],
)
def test_a_source_for_another_architecture(files, architecture, cause):
    assert cause in refusal(files, architecture)


def test_binaries_for_another_architecture(firmware):
    assert refusal({firmware: None}, "rv32").endswith(USE_THUMB)
    assert refusal({firmware.with_name("main.c.o"): None}, "rv32").endswith(USE_THUMB)
    written({"p.s": "_start: nop"})
    for target, cause in [
        ("riscv32-none-elf", USE_RV32),
        ("armv7a-none-eabi", "holds code in ARM state, which no Cortex-M runs"),
        ("aarch64-none-elf", "the ELF file is for AArch64, not Thumb-2"),
    ]:
        tool("clang", f"--target={target}", "-c", "p.s", "-o", "p.o")
        assert cause in refusal({"p.o": None})
