"""Reports that were saved: reading them, `coco report`, and the waveform."""

import json
import subprocess

import pytest
import pywellen

import coco
from coco.support.resources import PROGRAMS

from helpers import FIXTURES
from helpers.command_line import run_coco
from helpers.reporting import COMMAND, MARKUP, write_circuit

FORMAT_1 = FIXTURES / "report_format1.json"


def is_within(part, whole):
    """Returns whether one JSON value equals another, apart from keys that only `whole` has."""
    if isinstance(part, dict):
        return all(is_within(value, whole[key]) for key, value in part.items())
    if isinstance(part, list):
        return len(part) == len(whole) and all(map(is_within, part, whole))
    return part == whole


def test_a_format_1_report_opens_whole(tmp_path):
    saved_again = json.dumps(coco.load_report(FORMAT_1).to_dict())
    assert is_within(json.loads(FORMAT_1.read_text()), json.loads(saved_again))
    result = run_coco("report", FORMAT_1, "--html", tmp_path / "page.html")
    assert (result.returncode, result.stderr) == (1, "")
    assert "refresh.S:11  xor x6, x6, x7" in result.stdout
    assert "Adds a mask to both shares" in (tmp_path / "page.html").read_text()


def test_a_saved_report_gives_the_same_page_and_waveform(tmp_path):
    direct = ["--json", "r.json", "--html", "a.html", "--vcd", "a.vcd", "--simulator", "builtin"]
    first = run_coco(
        "verify", PROGRAMS / "dom_and_leaky.S", "--core", "ibex_secured", *direct, folder=tmp_path
    )
    second = run_coco("report", "r.json", "--html", "b.html", "--vcd", "b.vcd", folder=tmp_path)
    assert (first.returncode, first.stdout) == (second.returncode, second.stdout)
    for suffix in ("html", "vcd"):
        assert (tmp_path / f"a.{suffix}").read_text() == (tmp_path / f"b.{suffix}").read_text()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[: len(text) // 2], "truncated"),
        (lambda text: "", "empty"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "format 2, which is newer"),
        (lambda text: text.replace('"verdict": "leak"', '"verdict": "secure"'), "its content says 'leak'"),
        (lambda text: text.replace('"order": 1', '"order": "1"'), "order"),
        (lambda text: '{"outputs": {}}', "not a verification report"),
    ],
)
def test_a_damaged_report_exits_2_and_leaves_the_old_page(damage, cause, tmp_path):
    (tmp_path / "r.json").write_text(damage(FORMAT_1.read_text()))
    (tmp_path / "page.html").write_text("old")
    result = run_coco("report", "r.json", "--html", "page.html", folder=tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert "r.json" in result.stderr
    assert cause in result.stderr
    assert (tmp_path / "page.html").read_text() == "old"


def test_a_missing_report_and_overwriting_one_are_refused(tmp_path):
    missing = run_coco("report", "r.json", folder=tmp_path)
    assert missing.returncode == 2
    assert "No such file" in missing.stderr
    (tmp_path / "r.json").write_text(FORMAT_1.read_text())
    assert run_coco("report", "r.json", "--html", "r.json", folder=tmp_path).returncode == 2
    assert (tmp_path / "r.json").read_text() == FORMAT_1.read_text()


def test_a_write_that_fails_midway_leaves_the_old_file(tmp_path):
    (tmp_path / "page.html").write_text("old")
    with_small_files = ["bash", "-c", 'ulimit -f 8; exec "$@"', "-"]
    limited = [*with_small_files, *COMMAND, "report", FORMAT_1, "--html", "page.html"]
    result = subprocess.run(limited, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode == 2
    assert "File too large" in result.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"page.html": "old"}


def test_writing_to_redirected_output_keeps_what_it_holds(tmp_path):
    with (tmp_path / "log").open("w") as log:
        print("earlier", file=log, flush=True)
        subprocess.run([*COMMAND, "report", FORMAT_1, "--vcd", "/dev/stdout"], stdout=log, check=False)
    text = (tmp_path / "log").read_text()
    assert 0 == text.index("earlier") < text.index("$enddefinitions") < text.index("LEAK")


def signals_of(report, folder):
    """Returns the signals of a report's waveform, read by another library than the one that wrote them."""
    path = folder / "waves.vcd"
    coco.write_vcd(report, path)
    return {variable.full_name: variable.signal for variable in pywellen.Waveform(str(path)).all_vars()}


def test_the_waveform_has_labels_and_leaks_as_signals(tmp_path):
    signals = signals_of(coco.load_report(FORMAT_1), tmp_path)

    def by_cycle(name):
        return [signals[f"coco.{name}"].value_at(10 * cycle) for cycle in range(3)]

    assert by_cycle("leak") == by_cycle("findings.leak_1.active") == [0, 1, 0]
    assert by_cycle("leak_gates") == [0, 320, 0]
    assert by_cycle("labels.registers.x5") == ["a_0", "f(a_0,random)", "f(a_0,random)"]
    assert by_cycle("shares.a_1.x6") == [1, 1, 1]
    assert by_cycle("stages.execute.instruction")[:2] == ["xor_x5,x5,x7", "xor_x6,x6,x7"]


def test_no_net_name_breaks_the_waveform(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    report = coco.verify_circuit(**write_circuit(tmp_path, output=f"y $end {MARKUP}"))
    assert sum(".nets.y_end_img" in name for name in signals_of(report, tmp_path)) == 1
