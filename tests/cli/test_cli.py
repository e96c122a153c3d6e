"""What the `coco` command prints, writes and exits with."""

import json
import os
import pty
import re
import signal
import subprocess
import sys
from contextlib import suppress
from operator import itemgetter
from pathlib import Path

import pytest

from coco.support.resources import CORES, PROGRAMS

from helpers.command_line import run_coco
from helpers.reporting import COMMAND, command, write_circuit

SECURED = ["--core", "ibex_secured", "--simulator", "builtin"]
DOM_AND, LEAKY_AND = PROGRAMS / "dom_and.S", PROGRAMS / "dom_and_leaky.S"
SECRET = "# coco: secret a = x5 ^ x6"
ENDLESS = f"{SECRET}\n_start: addi x7, x7, 1; j _start"
NO_LIMIT = ["--max-cycles", str(10**9)]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_source(text, name="p.S"):
    Path(name).write_text(f"{text}\n")
    return name


def saved_json():
    return json.loads(Path("out.json").read_text())


def verify(program, *arguments, runner=run_coco):
    """Returns the command's result and its JSON report. With `runner=command`, it gets its own process."""
    result = runner("verify", program, *SECURED, "--json", "out.json", *arguments)
    assert result.stderr == ""
    return result, saved_json()


def unwrapped(text):
    return " ".join(text.split())


def test_cores_lists_the_cores_and_their_parameters():
    result = run_coco("cores")
    assert result.returncode == 0
    assert {"ibex", "ibex_secured"} <= set(re.findall(r"^(\w+) \(rv32", result.stdout, re.MULTILINE))
    assert "  gate_adder=true " in result.stdout


def test_run_prints_and_writes_the_outputs():
    result = run_coco(
        "run", DOM_AND, *SECURED, "--set", "a=deadbeef", "--set", "b=ffff", "--json", "out.json"
    )
    assert (result.returncode, result.stdout) == (0, "y = 0000beef\n11 instructions in 13 cycles\n")
    assert saved_json() == {"outputs": {"y": "0000beef"}, "cycles": 13, "instructions": 11}


def test_a_proof_exits_0_with_the_default_simulator():
    result = command("verify", DOM_AND, "--core", "ibex_secured", "--json", "out.json")
    report = saved_json()
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.startswith(f"SECURE  {DOM_AND} on ibex_secured, order 1, glitch+transition\n")
    expected = {"format": 1, "verdict": "secure", "order": 1, "model": "glitch+transition", "cycles": 13}
    assert {name: report[name] for name in expected} == expected
    assert (report["findings"], report["notes"]) == ([], [])
    assert report["gates"] > 10_000
    assert report["seconds"].keys() >= {"total", "verify"}


def test_a_leak_exits_1_and_is_explained_once():
    result, report = verify(write_source(f"{SECRET}\n_start: not x7, x5\nnot x8, x6\nebreak"))
    assert (result.returncode, report["verdict"]) == (1, "leak")
    (finding,) = report["findings"]
    (probe,) = finding["probes"]
    assert (finding["status"], probe["cycle"]) == ("leak", 1)
    assert finding["secrets"] == [f"a[{bit}]" for bit in range(32)]
    place_and_text = itemgetter("pc", "text", "file", "line")
    assert [place_and_text(instruction) for instruction in finding["instructions"]] == [
        (0x80, "xori x7, x5, -1", "p.S", 2),
        (0x84, "xori x8, x6, -1", "p.S", 3),
    ]
    assert len(finding["pairs"]) >= 32
    assert re.fullmatch(r"\w+\.sv:\d+", probe["rtl"])

    text = unwrapped(result.stdout)
    assert re.findall(r"Leak \d+/\d+", text) == ["Leak 1/1"]
    assert re.search(r"reveals a\[31:0\] by a (glitch across a )?transition", text)
    assert f"cycle 1, {probe['net']} ({probe['rtl']})" in text
    assert "p.S:2 _start: not x7, x5" in text
    assert "p.S:3 not x8, x6" in text
    assert "nop" in finding["advice"]
    assert f"try {finding['advice']}" in text


def test_only_the_first_causes_are_printed_unless_all_are_asked_for():
    arguments = ["verify", DOM_AND, "--core", "ibex", "--simulator", "builtin", "--json", "out.json"]
    short = run_coco(*arguments).stdout
    full = run_coco(*arguments, "--all-findings").stdout
    causes = len(saved_json()["findings"])
    assert [len(re.findall(r"^Leak \d", text, re.MULTILINE)) for text in (short, full)] == [5, causes]
    assert f"... and {causes - 5} more cause" in short


def test_a_branch_on_a_share_exits_3():
    result, report = verify(write_source(f"{SECRET}\n_start: beqz x5, 1f\n1: ebreak"))
    assert (result.returncode, report["verdict"]) == (3, "unproven")
    assert "the control flow depends on a labelled value" in result.stdout
    assert "p.S:2" in result.stdout


@pytest.mark.parametrize(("other", "code", "secrets"), [("b", 1, [["secret 0"]]), ("r", 0, [])])
def test_verify_circuit(other, code, secrets):
    write_circuit(Path(), other)
    files = ["design.json", "--labels", "labels.txt", "--trace", "trace.vcd", "--json", "out.json"]
    result = run_coco("verify-circuit", *files, "--clock", "clk")
    assert (result.returncode, result.stderr) == (code, "")
    findings = saved_json()["findings"]
    assert [finding["secrets"] for finding in findings] == secrets
    assert all(finding["instructions"] == [] for finding in findings)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("_start: frob x5", "p.S:2: unrecognized instruction mnemonic"),
        (
            "_start: j nowhere",
            "p.S:2: `jal x0, 0x88` at 0x00000080: call of the undefined function 'nowhere'",
        ),
        ("# coco: secert b = x7 ^ x8", "p.S:2: unknown annotation 'secert'; did you mean 'secret'?"),
        ("# coco: secret b x7 ^ x8", "p.S:2: expected 'secret NAME = SHARE ^ SHARE'"),
        ("# coco: random x32", "p.S:2: unknown register or symbol 'x32'"),
        ("# coco: random pool[4]", "p.S:2: unknown register or symbol 'pool'"),
        ("_start: # coco: random t0", "p.S:2: t0 is labelled twice: it overlaps x5 at p.S:1"),
        ("_start: ecall", "p.S:2: `ecall` at 0x00000080: trap on ibex_secured: environment call"),
        (
            "_start: lw x7, 0(x0)",
            "p.S:2: `lw x7, 0(x0)` at 0x00000080: access to 0x00000000, outside the program's memory",
        ),
        ("_start: j _start", "p.S:2: `jal x0, 0x80` at 0x00000080: no ebreak within 100 cycles"),
    ],
)
def test_a_bad_program_exits_2_with_its_file_line_and_cause(lines, message):
    program = write_source(f"{SECRET}\n{lines}\nebreak")
    result = run_coco("verify", program, *SECURED, "--max-cycles", "100", "--json", "out.json")
    assert (result.returncode, result.stdout) == (2, "")
    assert re.fullmatch(f"error: {re.escape(message)}.*\n", result.stderr)
    assert not Path("out.json").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["verify", "plain.S", *SECURED], "plain.S: the program labels no secret"),
        (["verify", "absent.S", *SECURED], "absent.S: cannot read the file: No such file or directory"),
        (["verify", DOM_AND, "--core", "ibx"], "did you mean 'ibex'?"),
        (["verify", DOM_AND], "Missing option '--core'"),
        (["verify", DOM_AND, *SECURED, "--order", "0"], "order must be above 0, not 0"),
        (["verify", DOM_AND, *SECURED, "--json", "absent/out.json"], "cannot write into the folder 'absent'"),
        (["verify", "plain.S", *SECURED, "--json", "plain.S"], "--json would overwrite the input 'plain.S'"),
        (["run", DOM_AND, *SECURED, "--set", "c=1"], "the program has no secret or public value 'c'"),
        (["prove"], "No such command 'prove'"),
    ],
)
def test_a_bad_command_line_exits_2(arguments, message):
    write_source("_start: ebreak", "plain.S")
    result = run_coco(*arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
    assert "Traceback" not in result.stderr


def test_a_yosys_error_exits_2_with_its_file_and_line():
    head = (CORES / "ibex/core.toml").read_text().partition("[rtl]")[0]
    write_source(f'{head}[rtl]\ntop = "top"\n[[rtl.sources]]\nfolder = "."\nfiles = ["top.sv"]', "core.toml")
    write_source("module top #(DataBlocks = 1) (output y);\n  assign y = missing;\nendmodule", "top.sv")
    result = run_coco("verify", DOM_AND, "--core", "core.toml")
    assert result.returncode == 2
    assert re.fullmatch(r"error: \S*top\.sv:2: .*undeclared identifier 'missing'\n", result.stderr)


@pytest.mark.parametrize("crash", ["1 / 0", "sys.exit(0)"])
def test_a_crash_exits_2(crash):
    script = f"import sys, coco.cli; coco.verify = lambda *_, **__: {crash}; coco.cli.main()"
    arguments = [sys.executable, "-c", script, "verify", DOM_AND, *SECURED]
    result = subprocess.run(arguments, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.endswith("coco: this is a bug in coco, and there is no verdict\n")


@pytest.mark.parametrize(("code", "quotes_comment"), [("xor x7, x5, x6", True), ("ecall", False)])
def test_control_characters_stay_text(code, quotes_comment):
    program = write_source(f"{SECRET}\n_start: {code} // \x1b]0;title\x07\nebreak", "\x1b[2J\x08.S")
    result = command("verify", program, *SECURED)
    output = result.stdout + result.stderr
    assert output.replace("\n", "").isprintable()
    assert r"\x1b[2J\x08.S:2" in output
    assert (r"\x1b]0;title\x07" in output) == quotes_comment


def interrupt_on_a_terminal(stop_signal):
    """Starts an endless run, and signals it once its progress bar shows.

    Returns the exit code, the standard output, and the bytes that reached the terminal.
    """
    screen, terminal = pty.openpty()
    arguments = [*COMMAND, "verify", write_source(ENDLESS), *SECURED, *NO_LIMIT, "--json", "out.json"]
    with subprocess.Popen(
        [*arguments, "--timeout", "300"],
        stdout=subprocess.PIPE,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
        # A shell starts its background jobs with SIGINT ignored, and nohup ignores SIGHUP.
        preexec_fn=lambda: signal.signal(stop_signal, signal.SIG_DFL),
    ) as process:
        os.close(terminal)
        shown = b""
        with open(screen, "rb", buffering=0) as reader, suppress(OSError):  # Linux ends a pty with EIO
            for more in iter(lambda: reader.read(4096), b""):
                shown += more
                if b"Simulating" in shown:
                    break
            process.send_signal(stop_signal)
            for more in iter(lambda: reader.read(4096), b""):
                shown += more
        output = process.communicate()[0].decode()
    return process.returncode, output, shown


@pytest.mark.parametrize(
    "stop_signal", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP], ids=lambda number: number.name
)
def test_a_terminal_shows_progress_and_an_interruption_leaves_a_report(stop_signal):
    code, output, shown = interrupt_on_a_terminal(stop_signal)
    assert b"Simulating" in shown
    assert shown.rfind(b"\x1b[?25h") > shown.rfind(b"\x1b[?25l"), "the cursor stays hidden"
    assert (code, saved_json()["verdict"]) == (3, "unproven")
    assert "the run was interrupted; no cycle was checked" in output


def test_a_timeout_leaves_a_report_and_a_pipe_shows_no_progress():
    result, report = verify(write_source(ENDLESS), *NO_LIMIT, "--timeout", "1.5", runner=command)
    assert (result.returncode, report["verdict"]) == (3, "unproven")
    assert report["incomplete"] == "the time limit of 1.5 s ran out; no cycle was checked"
    assert result.stdout.startswith("UNPROVEN")
    assert "\x1b" not in result.stdout


def test_a_memory_limit_leaves_a_report():
    result, report = verify(DOM_AND, "--memory", "1")
    assert (result.returncode, report["verdict"]) == (3, "unproven")
    assert "the memory limit of 1 MiB was reached" in result.stdout


@pytest.mark.parametrize(("program", "order"), [(LEAKY_AND, "1"), (DOM_AND, "2")], ids=["order 1", "order 2"])
def test_the_findings_do_not_depend_on_the_number_of_jobs(program, order):
    _, one = verify(program, "--order", order, "--jobs", "1")
    _, two = verify(program, "--order", order, "--jobs", "2")
    assert one["verdict"] == "leak"
    assert one["findings"] == two["findings"]
    assert max(len(finding["probes"]) for finding in one["findings"]) == int(order)


@pytest.mark.parametrize(("program", "codes"), [(DOM_AND, {0}), (LEAKY_AND, {1, 3})], ids=["secure", "leaky"])
def test_the_sat_solver_alone(program, codes):
    result, report = verify(program, "--solver", "sat")
    assert result.returncode in codes
    assert (report["solver"], report["settled"]["sweep"]) == ("sat", 0)


def test_the_report_names_what_a_stop_leaves_unchecked():
    result, _ = verify(
        write_source(f"{SECRET}\n_start: not x7, x5\nnop\n# coco: stop\nxor x7, x5, x6\nebreak")
    )
    assert result.returncode == 0
    assert "stop in p.S:4. `xor x7, x5, x6` at 0x88, and all that runs after it, was not checked." in (
        unwrapped(result.stdout)
    )


def test_the_report_names_a_secret_that_the_program_never_reads():
    labels = f"{SECRET}\n# coco: secret b = x7 ^ x8\n# coco: random x9"
    result, _ = verify(write_source(f"{labels}\n_start: xor x5, x5, x9\nebreak"))
    assert result.returncode == 0
    assert "The shares of b are at most copied or inverted. Are the labels right?" in result.stdout
