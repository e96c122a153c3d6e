"""Programs and files that were written for the release, commit 544230c, keep working.

fixtures/release/README.md says how that commit made the fixtures. They are never made again.
"""

import inspect
import json
import shutil
from pathlib import Path

import pytest

import coco

from helpers import FIXTURES
from helpers.command_line import run_coco
from helpers.surface import REQUIRED, describe_api, describe_commands

RELEASE = FIXTURES / "release"
SURFACE = json.loads((RELEASE / "surface.json").read_text())


@pytest.fixture(scope="module")
def api():
    return describe_api()


@pytest.fixture
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASE, tmp_path / "release"))


def test_every_released_name_is_exported(api):
    assert SURFACE["api"].keys() - api.keys() == set()


@pytest.mark.parametrize("name", SURFACE["api"])
def test_a_released_call_means_the_same(name, api):
    released, present = SURFACE["api"][name], api[name]
    if released is None:
        assert present is None
        return
    positions = list(released["positional"])
    assert list(present["positional"])[: len(positions)] == positions

    released_defaults = released["positional"] | released["keyword"]
    present_defaults = present["positional"] | present["keyword"]
    assert released_defaults.keys() <= present_defaults.keys()
    for parameter, default in present_defaults.items():
        if parameter not in released_defaults:
            assert default != REQUIRED, f"the new parameter '{parameter}' needs a default"
        elif released_defaults[parameter] != REQUIRED:
            assert default == released_defaults[parameter], parameter


def test_assess_circuit_takes_the_keywords_that_describe_a_run():
    """The release took them as `**circuit`, so its signature does not list them."""
    keywords = ["labels", "clock", "trace", "stimulus", "testbench", "top", "reset", "from_cycle", "cycles"]
    keywords += ["include_dirs", "defines", "params", "liberty"]
    call = inspect.signature(coco.assess_circuit).bind("design.v", **dict.fromkeys(keywords))
    assert sorted(call.kwargs) == sorted(keywords)


@pytest.mark.parametrize("command", SURFACE["commands"])
def test_a_released_command_line_means_the_same(command):
    released, present = SURFACE["commands"][command], describe_commands()[command]
    assert released.keys() <= present.keys()
    for flag, traits in present.items():
        old_traits = released.get(flag, {})
        if traits.get("required"):
            assert old_traits.get("required"), f"{flag} was not required"
        if old_traits:
            assert traits["type"] == old_traits["type"], flag
            assert traits.get("default") == old_traits.get("default"), flag
            assert traits.get("repeats") == old_traits.get("repeats"), flag
            assert set(traits.get("choices", [])) >= set(old_traits.get("choices", [])), flag


def assert_contains(present, released, where="report"):
    """Asserts that a JSON value has all that the released one has. Its objects may have gained keys."""
    if isinstance(released, dict):
        assert released.keys() <= present.keys(), where
        for key in released:
            assert_contains(present[key], released[key], f"{where}.{key}")
    elif isinstance(released, list):
        assert len(present) == len(released), where
        for index, item in enumerate(released):
            assert_contains(present[index], item, f"{where}[{index}]")
    else:
        assert present == released, where


def test_a_released_report_opens_whole():
    released = json.loads((RELEASE / "report.json").read_text())
    rewritten = json.dumps(coco.load_report(RELEASE / "report.json").to_dict())
    assert_contains(json.loads(rewritten), released)


@pytest.mark.usefixtures("in_a_copy")
def test_a_released_report_can_be_shown_in_every_form():
    result = run_coco("report", "report.json", "--html", "page.html", "--vcd", "waves.vcd")
    assert (result.returncode, result.stderr) == (1, "")
    assert "LEAK  refresh.S on tiny, order 1, glitch+transition" in result.stdout
    assert "refresh.S" in Path("page.html").read_text()
    assert "$enddefinitions" in Path("waves.vcd").read_text()


def test_released_waivers_waive_the_released_report():
    report = coco.load_report(RELEASE / "report.json")
    assert not report.waived
    assert coco.apply_waivers(report, coco.read_waivers(RELEASE / "waivers.toml")).waived


@pytest.mark.usefixtures("in_a_copy")
def test_a_released_suite_passes_with_its_core_its_labels_and_its_waivers():
    outcome = coco.check("suite.toml", jobs=1)
    assert [(result.job.name, result.outcome, result.problem) for result in outcome.results] == [
        ("refresh.S on core.toml", "waived", None),
        ("DOM AND", "secure", None),
    ]


def test_the_core_descriptions_of_the_released_examples_load():
    picorv32 = coco.load_core(RELEASE / "picorv32.toml", {"barrel_shifter": "true"})
    assert (picorv32.name, picorv32.isa) == ("picorv32", "rv32imc")
    assert [parameter.name for parameter in picorv32.parameters] == ["barrel_shifter"]
    assert [unit.name for unit in picorv32.units[:2]] == ["register file", "data path"]

    extension = coco.load_core(RELEASE / "ibex_writeback.toml")
    assert (extension.name, extension.isa) == ("ibex_writeback", coco.load_core("ibex").isa)
    assert "writeback stage" in [unit.name for unit in extension.units]
