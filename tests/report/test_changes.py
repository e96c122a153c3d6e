"""`coco report NEW.json --against OLD.json` says which causes are new, gone or unchanged."""

import json
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

import coco

from helpers import stories
from helpers.reporting import MARKUP_FILE, command, write_circuit

TWO_LEAKS = """# coco: secret a = x5 ^ x6
# coco: secret b = x7 ^ x8
_start: nop
    xor x20, x5, x6
    nop
    xor x21, x7, x8
    nop
    ebreak
"""
FIRST, SECOND = "    xor x20, x5, x6\n", "    xor x21, x7, x8\n"


def on_model(folder, text, name="two.S", **options):
    return stories.verified(folder, text, "rv32", name, model="value", **options)


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    return on_model(tmp_path_factory.mktemp("old"), TWO_LEAKS)


def saved(report, path):
    path.write_text(json.dumps(report.to_dict()))
    return path


@pytest.mark.parametrize(
    ("text", "new", "unchanged", "gone"),
    [
        ("// a header\n\n" + TWO_LEAKS.replace(FIRST, FIRST + "    li x9, 1\n"), (), ((1, 1), (2, 2)), ()),
        (TWO_LEAKS.replace("x20, x5, x6", "x22, x6, x5  # renamed"), (), ((1, 1), (2, 2)), ()),
        (TWO_LEAKS.replace(FIRST, "").replace(SECOND, SECOND + FIRST), (), ((1, 2), (2, 1)), ()),
        (TWO_LEAKS.replace(FIRST, ""), (), ((1, 2),), (1,)),
        (TWO_LEAKS.replace("xor x20", "or x20"), (1,), ((2, 2),), (1,)),
        (TWO_LEAKS.replace("b = ", "c = "), (2,), ((1, 1),), (2,)),
        (TWO_LEAKS.replace("    ebreak", "    and x23, x5, x6\n    ebreak"), (3,), ((1, 1), (2, 2)), ()),
    ],
    ids=["shifted", "edited", "moved", "mended", "replaced", "another secret", "added"],
)
def test_causes_are_matched_across_edits_and_folders(tmp_path, old, text, new, unchanged, gone):
    changes = coco.compare(on_model(tmp_path, text), old)
    assert (changes.new, changes.unchanged, changes.gone) == (new, unchanged, gone)


def test_a_doubt_that_has_become_a_leak_is_new(old):
    doubts = tuple(replace(finding, status="unproven", witness=None) for finding in old.findings)
    assert coco.compare(old, replace(old, findings=doubts)).new == (1, 2)


@pytest.mark.parametrize(
    "change",
    [{"status": "unproven", "secrets": ()}, {"mechanism": "transition"}, {"secrets": ("a[0]", "b[0]")}],
    ids=["unproven", "another mechanism", "a further secret"],
)
def test_a_cause_that_lives_on_in_another_form_is_not_gone(old, change):
    report = replace(old, findings=(replace(old.findings[0], **change),))
    changes = coco.compare(report, old)
    assert (changes.new, changes.not_seen, changes.gone) == ((1,), (1,), (2,))


def test_a_cause_with_another_neighbour_is_not_gone(old):
    first, second = old.findings
    widened = replace(first, instructions=first.instructions + second.instructions)
    changes = coco.compare(replace(old, findings=(widened,)), old)
    assert (changes.new, changes.not_seen, changes.gone) == ((1,), (1,), (2,))


def test_a_leak_on_another_line_with_the_same_text_is_new(tmp_path):
    head, middle = "# coco: secret a = x5 ^ x6\n_start: mv x7, {}\n", "    nop\n    mv x7, {}\n"
    text = head + "    xor x20, x5, x7\n" + middle + "    xor x20, x5, x7\n    ebreak\n"
    before, after = (on_model(tmp_path, text.format(*sources)) for sources in (("x6", "x0"), ("x0", "x6")))
    assert coco.compare(after, before).tally == "1 new, 1 gone, 0 unchanged"


def test_nothing_is_gone_behind_a_new_stop(tmp_path, old):
    stopped = on_model(tmp_path, "# coco: stop here\n" + TWO_LEAKS.replace(SECOND, "here:\n" + SECOND))
    changes = coco.compare(stopped, old)
    assert (changes.unchanged, changes.gone, changes.not_seen) == (((1, 1),), (), (2,))
    assert "the stop in" in changes.caveats[0]
    assert coco.compare(replace(stopped, findings=()), stopped).gone == (1,)


def test_nothing_is_gone_from_a_search_that_did_not_end(tmp_path, old):
    changes = coco.compare(on_model(tmp_path, TWO_LEAKS, timeout=1e-6), old)
    assert (changes.gone, changes.not_seen) == ((), (1, 2))
    assert "No cause counts as gone" in coco.changes_text(changes)


def test_another_question_is_pointed_out(tmp_path, old):
    changes = coco.compare(stories.verified(tmp_path, TWO_LEAKS, "rv32"), old)
    assert "different questions" in coco.changes_markdown(changes)
    assert coco.compare(replace(old, findings=()), replace(old, model="glitch")).not_seen == (1, 2)


def test_a_circuits_causes_are_matched_by_their_signals(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, again, renamed = (coco.verify_circuit(**write_circuit(tmp_path, output=name)) for name in "yyw")
    assert coco.compare(again, first).tally == "0 new, 0 gone, 1 unchanged"
    assert coco.compare(renamed, first).tally == "1 new, 1 gone, 0 unchanged"


def test_the_command_writes_text_a_page_and_markdown(tmp_path, old):
    report = on_model(tmp_path, TWO_LEAKS.replace("xor x20", "or x20"), MARKUP_FILE)
    files = saved(report, tmp_path / "new.json"), "--against", saved(old, tmp_path / "old.json")
    run = command("report", *files, "--markdown", "pr.md", "--html", "page.html", folder=tmp_path)
    assert run.returncode == 1
    assert "1 new, 1 gone, 1 unchanged" in " ".join(run.stdout.split())
    assert "1 new, 1 gone, 1 unchanged" in (tmp_path / "page.html").read_text()
    rendered = MarkdownIt("commonmark").enable("table").render((tmp_path / "pr.md").read_text())
    assert rendered.count("<td>") == 3 * 3
    assert not any(tag in rendered for tag in ("<img", "<a ", "<em", "<code"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--markdown", "pr.md"), "--markdown needs --against"),
        (("--against", "missing.json"), "missing.json: cannot read the report"),
        (("--against", "old.json", "--markdown", "old.json"), "old.json"),
    ],
)
def test_bad_arguments_are_refused(tmp_path, old, arguments, cause):
    before = saved(old, tmp_path / "old.json").read_text()
    run = command("report", saved(old, tmp_path / "new.json"), *arguments, folder=tmp_path)
    assert (run.returncode, (tmp_path / "old.json").read_text()) == (2, before)
    assert cause in run.stderr
