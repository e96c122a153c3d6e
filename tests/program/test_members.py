"""Places that are members, elements and bits of memory, against where compilers put their values."""

import logging
import subprocess
import sys

import pytest

import coco
from coco.program.dwarf import DebugInfo
from coco.program.loading.flags import header_flags

from helpers import FIXTURES
from helpers.toolchains import run_gcc

LAYOUTS = FIXTURES / "layouts.c"
CORE = "ibex_secured"
ALL_ONES = {
    "state.M[2].S[1]": 64,
    "halves.M[1].W[3]": 32,
    "shares[1].coeffs": 48,
    "grid[2][299]": 16,
    "rows.[1]": 16,
    "k.[1]": 32,
    "middle.middle": 12,
    "wide.wide": 40,
    "tight.across": 30,
    "anonymous.right": 16,
    "open.tail": 48,
    "s1.a0": 16,
    "node.value": 32,
    "hidden.y": 32,
    "counter.kept.y": 16,
    "inlined.kept.[0]": 16,
    "some_bits[34:30]": 5,
    "later_bits+4[5:4]": 2,
    "member_bits.y[11:4]": 8,
    "member_bytes.y+2[3]": 24,
}


def link_with_gcc(folder, *flags):
    run_gcc(folder, "-O2", "-nostdlib", "-emain", *flags, LAYOUTS, "-o", "p.elf")
    return folder / "p.elf"


def link_with_clang(folder, *flags):
    target = ["--target=riscv32-unknown-elf", "-march=rv32im", "-ffreestanding", "-O2", "-w"]
    for command in (
        ["clang", *target, *header_flags(), *flags, "-c", LAYOUTS, "-o", "p.o"],
        ["ld.lld", "-emain", "p.o", "-o", "p.elf"],
    ):
        subprocess.run([sys.executable, "-m", "ziglang", *command], cwd=folder, check=True)
    return folder / "p.elf"


def load(program, folder, labels, **options):
    (folder / "labels.txt").write_text(labels)
    return coco.load_program([program], coco.BuildOptions(labels=folder / "labels.txt", **options))


def initial_bits(program, start, count):
    for section in program.sections:
        if 0 <= start // 8 - section.address < len(section.data):
            return (int.from_bytes(section.data, "little") >> start - 8 * section.address) % (1 << count)
    raise AssertionError("the place is in no section")


@pytest.fixture(scope="module")
def elf(tmp_path_factory):
    return link_with_clang(tmp_path_factory.mktemp("members"), "-g")


@pytest.mark.parametrize(
    ("link", "flags"),
    [
        (None, ""),
        (link_with_gcc, "-gdwarf-2"),
        (link_with_gcc, "-gdwarf-4"),
        (link_with_gcc, "-gdwarf-5 -gz"),
        (link_with_gcc, "-gdwarf-4 -fdebug-types-section"),
        (link_with_gcc, "-gdwarf-5 -fdebug-types-section"),
        (link_with_clang, "-gdwarf-4"),
        (link_with_clang, "-gdwarf-5"),
    ],
)
def test_each_place_is_where_the_compiler_put_its_value(link, flags, tmp_path):
    file = link(tmp_path, *flags.split()) if link else LAYOUTS
    program = load(file, tmp_path, "".join(f"random {text}\n" for text in ALL_ONES))
    places = [annotation.places[0] for annotation in program.annotations]
    found = {place.text: (place.bits, initial_bits(program, place.start, place.bits)) for place in places}
    assert found == {text: (bits, (1 << bits) - 1) for text, bits in ALL_ONES.items()}


@pytest.mark.parametrize(
    ("text", "symbol", "offset"),
    [("state.M[2].S", "state", 40), ("k[3]", "k", 12), ("k.[3]", "k", 12), ("node.bytes+1", "node", 5)],
)
def test_an_argument_takes_the_address_of_a_part(elf, tmp_path, text, symbol, offset):
    program = load(elf, tmp_path, "", args={"a0": f"&{text}"})
    assert program.registers[10] == program.symbols[symbol].address + offset


def test_a_bit_field_has_no_address(elf, tmp_path):
    with pytest.raises(coco.CocoError, match=r"'wide\.low' is a bit-field"):
        load(elf, tmp_path, "", args={"a0": "&wide.low"})


@pytest.mark.parametrize(
    ("annotation", "message"),
    [
        ("secret k = k[0] ^ k[1]", "'k[0]' is empty; k[N] means its first N bytes, and the element is k.[0]"),
        ("secret k = k[1] ^ k[2]", "k[2] has 16; k[N] means its first N bytes, and the element is k.[2]"),
        ("random k[1][7:0]", "leave the length out; k[N] means its first N bytes, and the element is k.[1]"),
        ("random k.[4]", "the index 4 is out of range: 'k' has 4 elements"),
        ("random state.M[1].B[16]", "has 16 elements; for a length in bytes, write state.M[1].B+0[BYTES]"),
        ("random open.tail[3]", "'open.tail' has 3 elements"),
        ("random shares[1].coefs", "'shares[1]' has no member 'coefs'; did you mean 'coeffs'?"),
        ("random anonymous.z", "it has first, other, left, right"),
        ("random shares.coeffs", "'shares' is an array; choose an element, as in shares[0].coeffs"),
        ("random stat.M", "did you mean 'state'?"),
        ("random counter.kep", "has no static variable 'kep'; did you mean 'counter.kept'?"),
        ("random node.bytes", "'node.bytes' is a pointer"),
        ("random node.rows", "'node.rows[0]' is a pointer"),
        ("random node.bytes[0]", "'node.bytes' is a pointer"),
        ("random node.next.value", "'node.next' is a pointer"),
        ("random node.next->value", "cannot follow a pointer"),
        ("random node.value[0]", "'node.value' is not an array: its type is int"),
        ("random node.value.x", "'node.value' has no members"),
        ("random node.", "expected a member or [INDEX] behind a dot"),
        ("random wide.low[3:0]", "reaches past the end of 'wide.low', which has 3 bits"),
        ("random shares[0].coeffs+4[4]", "reaches past the end of 'shares[0].coeffs', which has 6 bytes"),
        ("random k[0:7]", "with HIGH >= LOW"),
        ("random state.M[0].S[0], state.M[0].B[7]", "is labelled twice"),
        ("random k[8:0], k+1[1]", "is labelled twice"),
        ("secret s = wide.middle + middle.middle", "add 'as u12' or 'as i12'"),
        ("# coco: secret s = shares[0].coeffs\n# + shares[1].coeffs", "seems to go on from the line above"),
    ],
)
def test_refusals(elf, tmp_path, annotation, message):
    with pytest.raises(coco.CocoError) as error:
        load(elf, tmp_path, annotation)
    assert message in str(error.value)


def test_members_need_debug_information(tmp_path):
    with pytest.raises(coco.CocoError, match="no debug information on the type of 'state'"):
        load(link_with_clang(tmp_path, "-g0"), tmp_path, "random state.M")


@pytest.mark.parametrize(
    ("text", "bits", "is_suspect"), [("k[1]", 8, True), ("k+0[1]", 8, False), ("k[8]", 64, False)]
)
def test_a_length_counts_bytes_with_a_warning_if_it_looks_like_an_index(
    elf, tmp_path, caplog, text, bits, is_suspect
):
    with caplog.at_level(logging.WARNING, "coco"):
        program = load(elf, tmp_path, f"random {text}")
    (place,) = program.annotations[0].places
    assert (place.start, place.bits) == (8 * program.symbols["k"].address, bits)
    assert ("the element is k.[1]" in caplog.text) == is_suspect


@pytest.mark.parametrize(
    ("text", "is_suspect"),
    [("member_bytes.y[4]", True), ("member_bytes.y[1]", False), ("member_bytes.y+4[1]", False)],
)
def test_an_index_into_bytes_gets_a_warning_if_it_looks_like_a_length(
    elf, tmp_path, caplog, text, is_suspect
):
    with caplog.at_level(logging.WARNING, "coco"):
        load(elf, tmp_path, f"random {text}")
    assert ("write member_bytes.y+0[4]" in caplog.text) == is_suspect


def test_symbols_and_bits_need_no_debug_information(elf, tmp_path, monkeypatch):
    monkeypatch.delattr(DebugInfo, "variables")
    program = load(elf, tmp_path, "secret a = k[4] ^ k+4[4]\nrandom state, grid[3:1]", args={"a0": "&k+4"})
    assert [annotation.places[0].bits for annotation in program.annotations] == [32, 448, 3]


def write_c(folder, text):
    (folder / "p.c").write_text(f"#include <stdint.h>\n{text}")
    return [folder / "p.c"]


TWINS = """volatile uint32_t out;
int main(void) {
    { static volatile uint32_t x[2]; out = x[0]; }
    { static volatile uint32_t x[2]; out = x[1]; }
    return 0;
}"""


@pytest.mark.parametrize("text", ["main.x", "main.x[4]", "main.x.[1]"])
def test_two_static_variables_of_one_name_are_ambiguous(tmp_path, text):
    (source,) = write_c(tmp_path, TWINS)
    with pytest.raises(coco.CocoError, match="ambiguous: 2 static variables"):
        load(source, tmp_path, f"random {text}")


def test_an_array_of_vectors_counts_their_padding(tmp_path):
    vectors = """typedef uint32_t three __attribute__((ext_vector_type(3)));
        three w[2];
        int main(void) { return w[1][0]; }"""
    (source,) = write_c(tmp_path, vectors)
    program = load(source, tmp_path, "random w[1][0]")
    assert program.annotations[0].places[0].start == 8 * (program.symbols["w"].address + 16)


def test_a_run_sets_and_reads_bits_and_wide_or_signed_members(tmp_path):
    source = """
        struct { unsigned before : 3; int left : 13, right : 13; unsigned after : 3; } f = {5, 0, 0, 6};
        struct { char tag; uint64_t share[2]; } wide;
        struct { int16_t coeffs[2]; } poly[2];
        int32_t sums[3];
        uint64_t wide_sum;
        // coco: secret f = f.left + f.right mod 3329 as i13
        // coco: secret w = wide.share[0] - wide.share[1] as u64
        // coco: secret p = poly[0].coeffs + poly[1].coeffs mod 3329 as i16
        // coco: public tag = wide.tag[6:2]
        // coco: output field = sums.[0]
        // coco: output coeff = sums.[1]
        // coco: output edges = sums.[2][5:0]
        // coco: output tag = wide.tag
        // coco: output w = wide_sum
        int main(void) {
            sums[0] = (f.left + f.right + 2 * 3329) % 3329;
            sums[1] = (poly[0].coeffs[1] + poly[1].coeffs[1] + 2 * 3329) % 3329;
            sums[2] = f.before << 3 | f.after;
            wide_sum = wide.share[0] - wide.share[1];
        }
    """
    values = {"f": "123", "w": "0123456789abcdef", "p": "01000203", "tag": "1f"}
    result = coco.run(write_c(tmp_path, source), CORE, values=values, simulator="builtin")
    assert result.outputs == {
        "field": "23010000",
        "coeff": "02030000",
        "edges": "2e",
        "tag": "7c",
        "w": "0123456789abcdef",
    }


@pytest.mark.parametrize(
    ("declassified", "leaked"),
    [("", {"a[1]"}), ("s.x[4:4] ^ s.y[2:2]", set()), ("s.x[3:3] ^ s.y[1:1]", {"a[1]"})],
)
def test_bits_of_members_are_labelled_and_declassified_one_by_one(tmp_path, declassified, leaked):
    source = f"""
        volatile struct {{ uint32_t x, y, out; }} s;
        // coco: secret a = s.x[5:3] ^ s.y[3:1]
        int main(void) {{
            // {"coco: declassify " + declassified if declassified else ""}
            uint32_t x = s.x >> 4 & 1, y = s.y >> 2 & 1;
            __asm__("" : "+r"(x), "+r"(y));
            s.out = x ^ y;
        }}
    """
    report = coco.verify(write_c(tmp_path, source), CORE, model="value", simulator="builtin")
    assert report.verdict == ("leak" if leaked else "secure")
    assert {secret for finding in report.findings for secret in finding.secrets} == leaked
