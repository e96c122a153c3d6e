"""JUnit, SARIF and Markdown, read back by other parsers."""

import json
from urllib.parse import unquote

import junitparser
import pytest
from markdown_it import MarkdownIt
from reporting import LEAKY, MARKUP, MARKUP_FILE, SECURE, command, program_job, write_circuit, write_suite

import coco

COMMENT = f"xor x6, x6, x7 // {MARKUP}"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """A job that passes, two that fail, one that is waived, and one without a verdict."""
    top = tmp_path_factory.mktemp("repository")
    (folder := top / "masking").mkdir()
    waived = program_job(folder, "old.S", LEAKY, "waived", waivers="waivers.toml")
    report = coco.verify(folder / "old.S", "ibex_secured", simulator="builtin")
    stubs = coco.waiver_stubs(report, f"reason {MARKUP}")
    (folder / "waivers.toml").write_text(stubs + stubs.replace("register file", "shifter"))
    write_suite(
        folder,
        program_job(folder, "good.S", SECURE),
        program_job(folder, MARKUP_FILE, LEAKY.replace("xor x6, x6, x7", f"{COMMENT}\x1b")),
        write_circuit(folder, output=f"net{MARKUP}") | {"expect": "secure"},
        waived,
        waived | {"program": "gone.S"},
    )
    files = ["--junit", "out/j.xml", "--sarif", "out/s.sarif", "--markdown", "out/m.md"]
    result = command(
        "check", "masking/suite.toml", *files, "--reports", "out/r", "--pages", "out/p", folder=top
    )
    assert result.returncode == 2
    assert "2 of 5 passed, 2 failed, 1 without a verdict" in result.stdout
    assert "1 stale waiver" in result.stdout
    return top / "out"


def test_junit(out):
    (suite,) = junitparser.JUnitXml.fromfile(str(out / "j.xml"))
    cases = list(suite)
    kinds = [[type(it).__name__ for it in case.result] for case in cases]
    assert kinds == [[], ["Failure"], ["Failure"], [], ["Error"]]
    assert cases[1].name.startswith(MARKUP_FILE)
    assert COMMENT in cases[1].result[0].text
    assert f"net{MARKUP}" in cases[2].result[0].text
    assert f"reason {MARKUP}" in cases[3].system_out
    assert "stale" in cases[3].system_out


def test_sarif_points_at_source_lines(out):
    (run,) = json.loads((out / "s.sarif").read_text())["runs"]
    results = run["results"]
    assert {it["ruleId"] for it in results} <= {it["id"] for it in run["tool"]["driver"]["rules"]}

    def summary(result):
        place = result["locations"][0]["physicalLocation"]
        file = unquote(place["artifactLocation"]["uri"])
        return result["ruleId"], result["level"], file.removeprefix("masking/"), place["region"]["startLine"]

    assert list(map(summary, results)) == [
        ("leak", "error", MARKUP_FILE, 5),
        ("leak", "error", "suite.toml", 11),
        ("leak", "note", "old.S", 5),
        ("no-verdict", "error", "suite.toml", 23),
        ("stale-waiver", "warning", "waivers.toml", 13),
    ]
    assert results[2]["suppressions"][0]["justification"] == f"reason {MARKUP}"
    # SARIF's own markup is links and placeholders.
    assert r"\[l\](u)$title{{0}}" in results[1]["message"]["text"]


def test_markdown_keeps_markup_as_text(out):
    blocks = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse((out / "m.md").read_text())
    inlines = [token for block in blocks for token in block.children or ()]
    assert not any(block.type == "html_block" for block in blocks)
    assert {it.type for it in inlines} == {"text", "strong_open", "strong_close"}
    text = "\n".join(it.content for it in inlines)
    for part in (MARKUP_FILE, COMMENT, f"net{MARKUP}", f"reason {MARKUP}", "stale"):
        assert part in text


def test_each_job_with_a_verdict_has_a_report_and_a_page(out):
    reports = [coco.load_report(path) for path in (out / "r").iterdir()]
    assert sorted((it.verdict, it.waived) for it in reports) == [
        *[("leak", False)] * 2,
        ("leak", True),
        ("secure", False),
    ]
    assert {it.stem for it in (out / "p").iterdir()} == {it.stem for it in (out / "r").iterdir()}


def test_an_output_may_not_replace_an_input(out):
    result = command("check", "masking/suite.toml", "--junit", "masking/good.S", folder=out.parent)
    assert (result.returncode, "would overwrite" in result.stderr) == (2, True)
