"""Whatever the system denies a run, its exit code is no verdict's, and its children end with it."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import coco
from coco.tools.suite import checking
from coco.tools.suite.process import Reply

from helpers.reporting import COMMAND, SECURE, write_circuit, write_suite

CIRCUIT = ["verify-circuit", "design.json", "--labels=labels.txt", "--trace=trace.vcd", "--clock=clk"]
PROGRAM = ["verify", "p.S", "--core", "ibex_secured", "--simulator", "verilator"]
LIBC = "import ctypes; libc = ctypes.CDLL(None)"


@pytest.fixture(autouse=True)
def with_a_secure_circuit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_circuit(tmp_path, "r")


def in_shell(line, *arguments):
    """Runs a shell line, in which "$@" stands for coco with these arguments."""
    return subprocess.run(["bash", "-c", line, "-", *COMMAND, *arguments], capture_output=True, text=True)


def with_fault(fault):
    """Runs coco with the statement `fault` in place of the verification."""
    script = f"import coco.cli\ndef fail(*_, **__):\n {fault}\ncoco.verify_circuit = fail\ncoco.cli.main()"
    return subprocess.run([sys.executable, "-c", script, *CIRCUIT], capture_output=True, text=True)


@pytest.mark.parametrize("unbuffered", ["", "1"], ids=["buffered", "unbuffered"])
@pytest.mark.parametrize(
    ("redirection", "arguments"),
    [("2>/dev/full", ["report", "absent.json"]), (">/dev/full 2>&1", ["--help"]), (">/dev/full", CIRCUIT)],
)
def test_a_full_disk_exits_2(redirection, arguments, unbuffered):
    result = in_shell(f'PYTHONUNBUFFERED={unbuffered} "$@" {redirection}', *arguments)
    assert result.returncode == 2
    assert "Traceback" not in result.stderr
    assert ("No space left on device" in result.stderr) == (redirection == ">/dev/full")


def test_closed_streams_cost_no_verdict():
    assert in_shell('"$@" <&- >&- 2>&-', *CIRCUIT, "--json", "out.json").returncode == 0
    assert coco.load_report("out.json").verdict == "secure"


@pytest.mark.parametrize("fault", [f"{LIBC}; libc.exit(1)", f"{LIBC}; libc.exit(0)", f"{LIBC}; libc.abort()"])
def test_a_library_that_ends_the_process_exits_2(fault):
    assert with_fault(fault).returncode == 2


def test_a_panic_exits_2_without_its_text():
    result = with_fault("raise type('PanicException', (BaseException,), {})('unwrap on None')")
    assert result.returncode == 2
    assert "an internal check of the kernel failed" in result.stderr
    assert "unwrap" not in result.stderr


@pytest.mark.parametrize("megabytes", [30, 60, 90, 120])
def test_too_little_memory_to_load_is_no_leak_and_no_bug(megabytes):
    result = in_shell(f'ulimit -v {megabytes}000; "$@"', *CIRCUIT)
    assert result.returncode not in (0, 1)
    assert "bug in coco" not in result.stderr


def test_lack_of_memory_is_named():
    result = with_fault("bytes(1 << 60)")
    assert (result.returncode, result.stderr) == (2, "error: the system ran out of memory\n")


@pytest.mark.parametrize(("failure", "status"), [(MemoryError, "error"), (coco.Stopped, "failed")])
def test_lack_of_memory_is_neither_the_limit_nor_an_unmet_expectation(failure, status, monkeypatch):
    class Failing(coco.Monitor):
        def tick(self, stage, done=0, total=None):
            raise failure

    files = {"labels": "labels.txt", "trace": "trace.vcd", "clock": "clk"}
    report = coco.verify_circuit("design.json", **files, memory=4000, monitor=Failing())
    assert report.verdict == "unproven"
    assert "limit" not in report.incomplete

    def run_locally(tasks, processes, deliver, tick):
        deliver(tasks[0], Reply(report.to_dict()))

    monkeypatch.setattr(checking, "run_locally", run_locally)
    outcome = coco.check(write_suite(Path(), {"design": "design.json", "expect": "secure", **files}))
    assert outcome.results[0].status == status


@pytest.fixture
def hanging_verilator(tmp_path, monkeypatch):
    """Returns a function that waits for Verilator to start a child of its own, and returns that child."""
    Path("p.S").write_text(SECURE)
    Path("bin").mkdir()
    Path("bin/verilator").write_text("#!/bin/sh\nsleep 100 &\necho $! > pid.tmp\nmv pid.tmp pid\nwait\n")
    Path("bin/verilator").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)

    def child_under(run):
        while not Path("pid").exists():
            assert run.poll() is None
            time.sleep(0.02)
        return psutil.Process(int(Path("pid").read_text()))

    return child_under


def start(arguments, hangup=signal.SIG_DFL):
    return subprocess.Popen(
        [*COMMAND, *arguments],
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, hangup),
    )


def ends(process):
    """Returns whether the process ends within ten seconds. An orphan may stay a zombie."""
    for _ in range(200):
        try:
            if process.status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


@pytest.mark.parametrize(("arguments", "code"), [(PROGRAM, 3), (["check", "suite.toml"], 2)])
def test_a_hangup_ends_the_tools(arguments, code, hanging_verilator):
    job = {"program": "p.S", "core": "ibex_secured", "simulator": "verilator", "expect": "secure"}
    write_suite(Path(), job)
    run = start(arguments)
    child = hanging_verilator(run)
    run.send_signal(signal.SIGHUP)
    run.communicate()
    assert run.returncode == code
    assert ends(child)


def test_a_run_under_nohup_goes_on_until_its_timeout_ends_the_tools(hanging_verilator):
    coco.verify("p.S", "ibex_secured", simulator="builtin")  # so that the core is built
    run = start([*PROGRAM, "--timeout", "5"], hangup=signal.SIG_IGN)
    child = hanging_verilator(run)
    run.send_signal(signal.SIGHUP)
    assert "the time limit of 5 s ran out" in run.communicate()[0]
    assert ends(child)
