"""`coco check`: suites, expectations, the cache of results, and jobs that fail."""

import re
import shutil
import signal
import subprocess
import time

import psutil
import pytest

import coco
from coco.support.resources import CORES, PROGRAMS
from coco.tools.suite import inputs

from helpers.command_line import run_coco
from helpers.reporting import COMMAND, SECURE, program_job, write_circuit, write_suite

ENDLESS = "# coco: secret a = x5 ^ x6\n_start: addi x7, x7, 1; j _start\n"


def test_the_shipped_suites_have_every_program():
    jobs = [job for path in PROGRAMS.rglob("suite.toml") for job in coco.load_suite(path).jobs]
    listed = {job.path_to(file) for job in jobs for file in getattr(job.input, "program", ())}
    for_running_only = PROGRAMS / "ml_kem" / "run.c"
    assert listed | {for_running_only} == {*PROGRAMS.rglob("*.S"), *PROGRAMS.rglob("*.c")}


def test_lists_make_a_matrix(tmp_path):
    entry = {"program": "p.S", "core": ["ibex", "ise_core"], "order": [1, 2], "model": ["value", "glitch"]}
    jobs = coco.load_suite(write_suite(tmp_path, entry | {"expect": "leak"})).jobs
    assert len({(job.input.core, job.settings.order, job.settings.model) for job in jobs}) == len(jobs) == 8
    assert jobs[-1].name == "p.S on ise_core, order 2, glitch"


@pytest.mark.parametrize(
    ("keys", "names"),
    [
        ({"order": 2, "probing": "classic"}, ["p.S on ibex, order 2, classic"]),
        ({"entry": "f", "cflags": "-O2", "defines": ["A"]}, ["p.S f() -O2 -DA on ibex"]),
        ({"params": ["Fast=True"], "model": "value"}, ["p.S on ibex fast=true, value"]),
        ({"name": "mine", "order": 2, "model": "value", "probing": "classic"}, ["mine"]),
        ({"name": "mine", "order": [1, 2]}, ["mine, order 1", "mine, order 2"]),
        ({"name": "mine", "core": ["ibex", "ise_core"]}, ["mine on ibex", "mine on ise_core"]),
    ],
)
def test_a_job_s_name_tells_what_sets_it_apart(keys, names, tmp_path):
    path = write_suite(tmp_path, {"program": "p.S", "core": "ibex", "expect": "leak"} | keys)
    assert [job.name for job in coco.load_suite(path).jobs] == names


def test_tags_select(tmp_path):
    circuit = write_circuit(tmp_path) | {"expect": "leak"}
    tags_of = {"one": ["quick"], "two": ["quick", "big"], "three": []}
    path = write_suite(tmp_path, *(circuit | {"name": name, "tags": tags} for name, tags in tags_of.items()))
    listing = run_coco("check", path, "--list", "--tag", "quick", "--skip-tag", "big")
    assert listing.stdout == "leak   one  [quick]\n"
    with pytest.raises(coco.CocoError, match="no job has the tag 'quik'; did you mean 'quick'"):
        coco.check(path, tags=["quik"])


def test_a_suite_as_windows_saves_it(tmp_path):
    path = write_suite(tmp_path, write_circuit(tmp_path) | {"expect": "leak"})
    clean = coco.load_suite(path)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert coco.load_suite(path) == clean


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"modle": "value"}, r"suite.toml:6: .*modle.*did you mean 'model'"),
        ({"expect": "unproven"}, "must be one of secure, leak, waived"),
        ({"order": 0}, "must be an integer above 0"),
        ({"timeout": "1"}, "must be a number of seconds"),
        ({"timeout": 10**400}, "must be a number of seconds"),
        ({"waivers": "a\0"}, "must not hold a null character"),
        ({"clock": "clk"}, "has no meaning in the job of a program"),
        ({"program": "gone.S"}, "gone.S: .*No such file"),
        ({"waivers": "gone.toml"}, "gone.toml: .*No such file"),
        ({"core": "ibx"}, "ibx"),
    ],
)
@pytest.mark.usefixtures("without_job_processes")
def test_a_bad_suite_exits_2(change, cause, tmp_path):
    result = run_coco("check", write_suite(tmp_path, program_job(tmp_path, "p.S", SECURE) | change))
    assert result.returncode == 2
    assert re.search(cause, result.stderr)
    assert "Traceback" not in result.stderr


def test_a_missing_suite_exits_2(tmp_path):
    result = run_coco("check", tmp_path / "gone.toml")
    assert (result.returncode, "gone.toml" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("other", "expect", "code"),
    [("r", "secure", 0), ("b", "leak", 0), ("b", "secure", 1), ("r", "waived", 1)],
)
@pytest.mark.usefixtures("without_job_processes")
def test_exit_codes(other, expect, code, tmp_path):
    path = write_suite(tmp_path, write_circuit(tmp_path, other) | {"expect": expect})
    assert run_coco("check", path).returncode == code


@pytest.mark.usefixtures("without_job_processes")
def test_an_unproven_job_meets_no_expectation_and_is_not_cached(tmp_path):
    job = program_job(tmp_path, "p.S", SECURE, timeout=1e-6)
    outcome = coco.check(write_suite(tmp_path, job, job | {"expect": "leak"}), jobs=1)
    summaries = [(result.outcome, result.status, result.cached) for result in outcome.results]
    assert summaries == [("unproven", "failed", False)] * 2


def checked(path):
    """Runs a suite of one job, and returns its outcome and whether that came from the cache."""
    (result,) = coco.check(path).results
    return result.outcome, result.cached


def replace_in(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_the_cache_follows_includes_data_labels_and_options(tmp_path, request):
    # The comment makes the job new to the cache. The second share's offset is data.
    code = "la x4, a; lw x3, 8(x4); add x3, x3, x4; lw x5, 0(x4); lw x6, 0(x3); xor x7, x5, x6; ebreak"
    text = f'// {tmp_path}\n#include "offset.h"\n_start: {code}\n.data\na: .word 0, 0, OFFSET, 0\n'
    (tmp_path / "offset.h").write_text("#define OFFSET 12\n")
    (tmp_path / "labels.txt").write_text("secret s = a[4] ^ a+4[4]\n")
    job = program_job(tmp_path, "p.S", text, labels="labels.txt", model="value")
    path = write_suite(tmp_path, job)
    assert checked(path) == ("secure", False)
    request.getfixturevalue("without_job_processes")  # Only now, so that the hit is on another process's key.
    assert checked(path) == ("secure", True)
    replace_in(tmp_path / "offset.h", "12", "4")
    assert checked(path) == ("leak", False)
    replace_in(tmp_path / "labels.txt", "a+4", "a+12")
    assert checked(path) == ("secure", False)
    assert checked(write_suite(tmp_path, job | {"order": 2})) == ("leak", False)
    assert checked(write_suite(tmp_path, job | {"name": "other", "expect": "leak"})) == ("secure", True)
    assert not coco.check(path, cache=False).results[0].cached


@pytest.mark.usefixtures("without_job_processes")
def test_the_cache_follows_a_netlist(tmp_path):
    path = write_suite(tmp_path, write_circuit(tmp_path, "r") | {"expect": "secure"})
    assert [checked(path)[0], checked(path)] == ["secure", ("secure", True)]
    write_circuit(tmp_path, "b")
    assert checked(path)[0] == "leak"


def test_the_cache_key_follows_the_rtl_and_the_tool(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(CORES, "cores")
    job = program_job(tmp_path, "p.S", SECURE, core="cores/ise_core/core.toml")
    (job,) = coco.load_suite(write_suite(tmp_path, job)).jobs
    program = coco.load_program(["p.S"])
    keys = [inputs.inputs_of(job, program).key]
    for file, old, new in [
        ("common/data_block.sv", "&", "|"),
        ("ise_core/core.toml", "drain = 2", "drain = 3"),
    ]:
        replace_in(tmp_path / "cores" / file, old, new)
        keys.append(inputs.inputs_of(job, program).key)
    monkeypatch.setattr(inputs, "version", lambda _: "99")
    keys.append(inputs.inputs_of(job, program).key)
    assert len(set(map(tuple, keys))) == 4


def start_with_an_endless_job(folder):
    """Starts `coco check`. Returns it and the second job's process, once the first job has ended."""
    jobs = [
        write_circuit(folder) | {"name": "first", "expect": "leak"},
        program_job(folder, "endless.S", ENDLESS, max_cycles=10**9) | {"name": "endless"},
        write_circuit(folder) | {"name": "last", "expect": "leak"},
    ]
    arguments = ["check", write_suite(folder, *jobs), "--jobs", "1", "--markdown", folder / "out.md"]
    run = subprocess.Popen(
        [*COMMAND, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    )
    assert run.stdout.readline().startswith("PASS")
    parent = psutil.Process(run.pid)
    while not parent.children():
        time.sleep(0.02)
    return run, parent.children()[0]


def statuses(folder):
    """Returns the jobs' statuses from the Markdown table."""
    table = (folder / "out.md").read_text()
    return re.findall(r"^\| (?:first|endless|last) \| \W*(\w+)", table, re.MULTILINE)


def test_a_crash_loses_no_other_result(tmp_path):
    run, child = start_with_an_endless_job(tmp_path)
    child.kill()
    assert "killed by signal 9" in run.communicate()[1]
    assert (run.returncode, statuses(tmp_path)) == (2, ["passed", "error", "passed"])


@pytest.mark.parametrize("stop_signal", [signal.SIGTERM, signal.SIGHUP], ids=lambda number: number.name)
def test_an_interrupt_keeps_the_results_so_far(stop_signal, tmp_path):
    run, child = start_with_an_endless_job(tmp_path)
    run.send_signal(stop_signal)
    run.communicate()
    assert (run.returncode, statuses(tmp_path)) == (2, ["passed", "error", "error"])
    assert not child.is_running()


@pytest.mark.parametrize("output", ["/dev/full", "/dev/null"])
def test_a_failing_terminal_loses_no_result(output, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "latin-1")
    path = write_suite(tmp_path, write_circuit(tmp_path) | {"name": "a→b", "expect": "leak"})
    with open(output, "w") as stream:
        subprocess.run([*COMMAND, "check", path, "--junit", tmp_path / "j.xml"], stdout=stream, check=False)
    assert 'name="a→b"' in (tmp_path / "j.xml").read_text()
