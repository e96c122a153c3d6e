"""A bench's objects come from the cache only while nothing that they are made from has changed."""

import subprocess

import pytest

from coco.trace.object_cache import compile_cached

from helpers.circuits import first_leak, needs_verilator, refusal, verify, write

pytestmark = needs_verilator

BENCH = """\
#include <cstdio>
#include "Vtop.h"
#include "settings.h"
int main() {
  int more_cycles = 0;
  if (std::fscanf(std::fopen("more_cycles.txt", "r"), "%d", &more_cycles) != 1) return 1;
  Vtop top;
  for (int step = 0; step < 2 * (CYCLES + more_cycles); ++step) {
    top.clk = step % 2;
    top.eval();
  }
}
"""


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("COCO_CACHE", str(tmp_path / "the cache"))
    monkeypatch.chdir(tmp_path)


def cached_objects(folder):
    """Returns each object in the cache with its inode, which changes if it is built again."""
    return {path: path.stat().st_ino for path in (folder / "the cache").glob("objects/*/*.o")}


def exit_status(*options):
    """Builds main.cpp through the cache, and returns what its `main` returns."""
    compile_cached(["c++", *options, "-c", "-o", "main.o", "main.cpp"])
    subprocess.run(["c++", "main.o", "-o", "main"], check=True)
    return subprocess.run(["./main"]).returncode


def test_a_bench_is_compiled_once_and_runs_every_time(tmp_path):
    bench = write(tmp_path, "bench/main.cpp", BENCH)
    write(tmp_path, "bench/settings.h", "#define CYCLES 3\n")
    write(tmp_path, "more_cycles.txt", "0")
    masked = "reg q = 0; always @(posedge clk) q <= a0 ^ r; assign y = q;"
    assert verify(tmp_path, masked, testbench=bench).cycles == 3
    first_objects = cached_objects(tmp_path)
    assert first_objects

    write(tmp_path, "more_cycles.txt", "2")
    assert verify(tmp_path, masked, testbench=bench).cycles == 5
    assert cached_objects(tmp_path) == first_objects

    write(tmp_path, "bench/settings.h", "#define CYCLES 4\n")
    assert verify(tmp_path, masked, testbench=bench).cycles == 6
    assert len(cached_objects(tmp_path)) == len(first_objects) + 1

    # A stale model would lack this counter, or disagree with the netlist about it.
    late_leak = "reg [2:0] n = 0; always @(posedge clk) n <= n + 1; assign y = (a0 & n[2]) ^ a1;"
    assert first_leak(verify(tmp_path, late_leak, testbench=bench)) == 3
    assert first_leak(verify(tmp_path, late_leak.replace("n + 1", "n + 2"), testbench=bench)) == 1

    write(tmp_path, "bench/settings.h", "#define CYCLES no_such_name\n")
    assert "no_such_name" in refusal(tmp_path, masked, testbench=bench)


def test_a_header_counts_however_it_is_found(tmp_path):
    write(tmp_path, "main.cpp", "#define NAME <value.h>\n#include NAME\nint main() { return VALUE; }\n")
    write(tmp_path, "late/value.h", "#define VALUE 1\n")
    assert exit_status("-Iearly", "-Ilate") == 1
    write(tmp_path, "late/value.h", "#define VALUE 2\n")
    assert exit_status("-Iearly", "-Ilate") == 2
    write(tmp_path, "early/value.h", "#define VALUE 3\n")
    assert exit_status("-Iearly", "-Ilate") == 3


def test_an_option_counts_even_in_a_file(tmp_path):
    write(tmp_path, "main.cpp", "enum Small { ONE };\nint main() { return sizeof(Small); }\n")
    write(tmp_path, "options.txt", "-fno-short-enums")
    assert exit_status("@options.txt") == 4
    write(tmp_path, "options.txt", "-fshort-enums")
    assert exit_status("@options.txt") == 1


def test_a_file_that_the_assembler_reads_is_never_stale(tmp_path):
    source = r"""asm(".data; embedded: .incbin \"byte.bin\"; .text"); extern "C" char embedded;"""
    write(tmp_path, "main.cpp", source + "\nint main() { return embedded; }\n")
    for letter in "AB":
        write(tmp_path, "byte.bin", letter)
        assert exit_status() == ord(letter)
