"""Each view of the page, in Chromium and in Firefox, at three widths, in light and dark.

A test takes one of those screens, and the tests together take all but Firefox in the dark, which needs a
launch of its own. `--every-screen` gives each test all.
"""

import os
import re
from dataclasses import replace
from itertools import count
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import coco
from coco.support.resources import PROGRAMS

from helpers import stories
from helpers.browsers import AXE, CHROMIUM, FIREFOX, SCREENS, Browsers, serious_faults, watched
from helpers.reporting import LEAKY, MARKUP, SECURE, program_job, write_circuit, write_suite

FIXTURES = Path(__file__).parent.parent / "fixtures"
pytestmark = pytest.mark.skipif(
    not ((CHROMIUM and FIREFOX and AXE.exists()) or os.environ.get("CI")),
    reason="needs Chromium, Firefox and axe-core",
)
USUAL_SCREENS = [screen for screen in SCREENS if (screen.browser, screen.scheme) != ("firefox", "dark")]
_turns = count()


def pytest_generate_tests(metafunc):
    own = [USUAL_SCREENS[next(_turns) % len(USUAL_SCREENS)]]
    metafunc.parametrize("screen", SCREENS if metafunc.config.getoption("every_screen") else own, ids=str)


@pytest.fixture(scope="module")
def browsers():
    with sync_playwright() as playwright:
        yield Browsers(playwright)


@pytest.fixture
def tab(browsers, screen):
    with watched(browsers.new_tab(screen)) as opened:
        yield opened


@pytest.fixture
def show(tab, tmp_path):
    numbers = count()

    def opened(report, fragment="", changes=None):
        path = tmp_path / f"page{next(numbers)}.html"
        coco.write_html(report, path, changes)
        tab.goto(path.as_uri() + fragment)
        tab.wait_for_selector("main h2")

    return opened


@pytest.fixture
def inspect(tab, request):
    """Gives a function which asserts that the present view is accessible, and fits the window's width."""
    numbers = count()

    def inspected():
        if folder := request.config.getoption("screenshots"):
            tab.screenshot(path=Path(folder, f"{request.node.name}-{next(numbers)}.png"))
        overflowing = "(panes) => panes.filter((pane) => pane.scrollWidth > pane.clientWidth + 1).length"
        assert tab.locator("html, main, header, footer, .bar").evaluate_all(overflowing) == 0
        assert serious_faults(tab) == []

    return inspected


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("stories")


@pytest.fixture(scope="module")
def three(folder):
    return stories.verified(folder, stories.THREE_LEAKS, name="three.S")


@pytest.fixture(scope="module")
def late(folder):
    return stories.late_leak(folder, turns=30_000)


@pytest.fixture(scope="module")
def careless(folder):
    return stories.library(folder, "CARELESS")


@pytest.fixture(scope="module")
def careful(folder):
    return stories.library(folder)


@pytest.fixture(scope="module")
def deep_gates():
    return coco.verify(PROGRAMS / "dom_and.S", "ibex", simulator="builtin")


@pytest.fixture(scope="module")
def repaired(folder):
    (folder / "leaky.S").write_text(LEAKY)
    return coco.fix(folder / "leaky.S", "ibex_secured", simulator="builtin").report


def go_back(tab):
    tab.evaluate("history.back()")


def expect_address(tab, fragment):
    tab.wait_for_function("(fragment) => location.hash === fragment", arg=fragment, timeout=5000)


def now(tab):
    return tab.locator("input[type=number]")


def row_of(tab, name):
    return tab.locator("main tr", has=tab.get_by_text(name, exact=True))


def test_a_share_is_followed_from_a_late_witness_to_its_label(tab, show, inspect, late):
    show(late)
    tab.get_by_text("Trace each share back to its label").click()
    trail = tab.get_by_role("group", name="key₀ in x12")
    step = trail.locator("[aria-current]")
    for text in ("xor x12, x9, x6", "lw x9, 0(x11) → x9", "sw x5, 0(x11) → spare", "xor x5, x5, x7 → x5"):
        trail.get_by_role("button", name="Step back").click()
        expect(step).to_contain_text(text)
    expect(tab.locator("#source .focused")).to_contain_text("the loop")
    step.get_by_role("button", name="step 150,002").click()
    written = tab.locator("#timeline .pinned .now .written")
    expect(written).to_have_text("key₀")  # The last turn takes the mask off.
    expect(written).to_be_in_viewport()
    inspect()

    trail.get_by_role("button", name=re.compile(r"^step 4$")).click()
    expect(step).to_contain_text("lw x5, 0(x10)")
    expect(written).to_have_text("key₀")
    expect(trail).to_contain_text(re.compile(r"The report leaves out 29,\d{3} writes here"))
    trail.get_by_role("button", name="follow x7").first.click()
    expect(step).to_contain_text("Label: mask in x7")
    tab.reload()
    expect(tab.locator(".trail [aria-current]")).to_contain_text("Label: mask in x7")


def test_next_run_is_the_next_execution_of_a_line(tab, show, late):
    show(late, "#finding=1&cycle=60008")
    for cycle in ("60013", "60018"):  # The line has three instructions.
        tab.locator("#source .gutter", has_text=re.compile("^8$")).click()
        expect(now(tab)).to_have_value(cycle)
    tab.get_by_role("button", name="Next run").click()
    expect(now(tab)).to_have_value("60023")


@pytest.fixture(scope="module")
def deep(folder):
    return stories.late_leak(folder, turns=2, core="swerv_secured")


def test_next_run_in_a_deep_pipeline_passes_over_the_run_that_is_under_way(tab, show, deep):
    timeline = deep.context.timeline
    turn = next(index for index, code in enumerate(timeline.code) if code.line == 7)

    def cycles_in(name):
        pipes = [stage.code for stage in timeline.stages if stage.name.split(",")[0] == name]
        return [cycle for cycle in range(timeline.cycles) if any(pipe[cycle] == turn for pipe in pipes)]

    first, second = cycles_in("writeback")
    show(deep, f"#finding=1&cycle={cycles_in('execute 1')[0]}")
    for cycle in (second, first):
        tab.locator("#source .gutter", has_text=re.compile("^7$")).click()
        expect(now(tab)).to_have_value(str(cycle))


def test_a_part_of_the_run_that_the_report_lacks_says_so(tab, show, inspect, late):
    show(late, "#finding=1&cycle=20000&pane=timeline")
    expect(tab.locator("#timeline .grid")).to_contain_text("step 20,000 is in none")
    expect(tab.locator("#legend")).to_contain_text("no timeline kept")
    inspect()


def test_the_address_holds_the_view_and_back_returns(tab, show, three):
    show(three)
    tab.get_by_label("kind", exact=True).select_option("transition")
    tab.locator(".entry", has_text="b[31:0]").click()
    tab.get_by_text("It reaches").click()
    tab.locator(".culprits li", has_text="x22").get_by_role("button", name="cycle").click()
    tab.get_by_label("stages").uncheck()
    tab.get_by_role("button", name="Theme").click()
    tab.wait_for_function("location.hash.includes('theme')")
    for _ in range(2):
        expect(tab.locator(".entry .what")).to_have_text(["a[31:0]", "b[31:0]"])
        expect(tab.locator("main h2")).to_contain_text("Leak 2")
        expect(tab.locator("details tr").first).to_be_visible()
        expect(now(tab)).to_have_value("3")
        expect(tab.locator("#source .focused .gutter")).to_have_text("7")
        expect(tab.get_by_label("stages")).not_to_be_checked()
        expect(tab.locator("html")).to_have_attribute("data-theme", re.compile("light|dark"))
        tab.reload()
    for fragment in ("#finding=2&kind=transition&open=reach", "#finding=1&kind=transition", ""):
        go_back(tab)
        expect_address(tab, fragment)
    expect(tab.locator(".entry .what")).to_have_count(3)


def test_keys_work_after_a_filter_and_search_knows_lines(tab, show, three):
    show(three)
    tab.get_by_label("kind", exact=True).focus()
    tab.get_by_label("kind", exact=True).select_option("transition")
    tab.keyboard.press("j")
    expect(tab.locator("main h2")).to_contain_text("Leak 2")
    tab.get_by_label("kind", exact=True).select_option("")
    listed = tab.locator(".entry .what")
    for search, found in [("1", ""), ("three.S:1", ""), ("line 10", "c"), ("three.S:5", "a"), ("x2", "")]:
        tab.get_by_label("Search").fill(search)
        expect(listed).to_have_text([f"{secret}[31:0]" for secret in found])
    tab.get_by_label("Search").fill("mv")
    tab.keyboard.press("Escape")
    tab.keyboard.press("k")
    expect(tab.locator("main h2")).to_contain_text("Leak 1")


def test_each_link_shows_its_target(tab, show, inspect, three):
    show(three)
    culprit = tab.locator(".culprits li", has_text="x21")
    assert culprit.locator("code").bounding_box()["height"] < 25
    culprit.get_by_role("button", name="cycle 1").click()
    expect(tab.locator("#timeline .stage-row .now")).to_be_in_viewport()
    expect(tab.locator("#timeline .stage-row .now")).to_have_text("addi x21, x6, 0")
    inspect()
    tab.get_by_role("button", name="three.S:4").click()
    expect(tab.locator("#source .focused")).to_be_in_viewport()
    expect(tab.locator("#source .focused")).to_contain_text("mv x20, x5")
    for meaning in ("share 0", "share 1", "written", "leak"):
        expect(tab.locator("#legend")).to_contain_text(meaning)
    if tab.locator("#panes").is_visible():
        tab.locator("#panes").get_by_role("button", name="Timeline").click()
    expect(tab.locator("#timeline .stage-row .now")).to_be_in_viewport()
    tab.keyboard.press("?")
    inspect()


def test_no_label_of_a_drawing_overprints_another(tab, show, inspect, deep_gates):
    overlaps = """(texts) => {
        const boxes = texts.map((text) => text.getBoundingClientRect());
        const reaches = (a, b) => a.left < b.right && a.top + 2 < b.bottom;
        const meet = (a, b) => reaches(a, b) && reaches(b, a);
        return boxes.flatMap((box, at) => boxes.slice(at + 1).filter((other) => meet(box, other))).length;
    }"""
    show(deep_gates)
    for number in range(1, 7):
        expect(tab.locator("main h2")).to_contain_text(f"Leak {number}")
        assert tab.locator(".canvas text").evaluate_all(overlaps) == 0
        tab.keyboard.press("j")
    tab.locator(".canvas").scroll_into_view_if_needed()
    inspect()


def test_a_long_list_of_secrets_opens(tab, show, folder):
    report = stories.verified(folder, stories.EIGHT_SECRETS, "rv32", model="value")
    show(report, "#finding=1")
    tab.locator("main h2").get_by_role("button", name="(2 more)").click()
    expect(tab.locator("main h2")).to_contain_text("s6[31:0], s7[31:0] by value")


def test_a_circuits_secrets_go_by_their_signals(tab, show, inspect, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    report = coco.verify_circuit(**write_circuit(tmp_path))
    as_released = replace(report, context=replace(report.context, signals={}))
    for each in (as_released, report):
        show(each)
        expect(tab.locator("main h2")).to_contain_text("reveals a ^ b by value")
        for search, tally in [("a ^ b", "1 cause"), ("secret 0", "1 cause"), ("secret 1", "0 of 1 cause")]:
            tab.get_by_label("Search").fill(search)
            expect(tab.get_by_role("status")).to_have_text(tally)
    tab.get_by_label("Search").fill("")
    inspect()


def test_a_proof_can_be_signed_off_in_one_place(tab, show, inspect, careful):
    show(careful)
    expect(tab.locator("main .callout.secure")).to_contain_text("beyond what is declassified")
    for title, text in [
        ("Not checked", "The code before the start in library.c:3"),
        ("Not checked", "The code of draw"),
        ("Not checked", "Glitches."),
        ("Assumptions", "draw is taken as a source of randomness"),
        ("Files", careful.provenance.inputs[0].sha256),
        ("Annotations in the run", "declassified done"),
    ]:
        expect(tab.locator("main section", has=tab.get_by_role("heading", name=title))).to_contain_text(text)
    expect(row_of(tab, "main")).to_contain_text("proved where checked")
    expect(tab.locator("#source .mark")).to_have_text(["randomness", "start", "declassified"])
    inspect()
    row_of(tab, "declassified done").get_by_role("button").last.click()
    expect(tab.locator("#timeline th.now")).to_contain_text("declassified done")
    inspect()


def test_a_search_that_ended_at_its_first_findings_says_so(tab, show, inspect):
    show(coco.verify(PROGRAMS / "dom_and.S", "rv32", order=2))
    tab.get_by_role("link", name="ended at the first findings").click()
    expect(tab.locator("main")).to_contain_text(
        "the search ends at the first findings, so others may be left"
    )
    inspect()


def test_a_library_opens_on_its_functions(tab, show, inspect, careless):
    show(careless)
    for function, result in [("split", "not checked"), ("refresh", "proved"), ("work", "leak 1")]:
        expect(row_of(tab, function)).to_contain_text(result)
    expect(row_of(tab, "draw").last).to_contain_text("taken as random")
    expect(row_of(tab, "blend").locator("td").nth(1)).to_have_text("2")
    inspect()
    tab.get_by_role("button", name="Calls of refresh").click()
    expect(row_of(tab, "blend")).to_have_count(0)
    row_of(tab, "careless").get_by_role("link", name="leak 1").click()
    expect(tab.locator("main")).to_contain_text("The probe watches")
    inspect()


def test_unproven_causes_are_listed_by_line(tab, show, inspect, three):
    doubts = [replace(finding, status="unproven", witness=None) for finding in three.findings[1:]]
    show(replace(three, findings=(three.findings[0], *doubts)))
    tab.get_by_role("link", name="Unproven lines").click()
    expect(tab.locator("main tbody td:first-child")).to_have_text(["three.S:8", "three.S:10"])
    inspect()
    tab.locator("main").get_by_role("link", name="unproven 3").click()
    expect(tab.locator("main h2")).to_contain_text("c[31:0] may leak")


def test_changes_since_an_earlier_report(tab, show, inspect, three, folder):
    edited = stories.THREE_LEAKS.replace("_start: mv x20, x5", "_start: mv x20, x5\nnop")
    report = stories.verified(folder, edited.replace("ebreak", "nop\nor x25, x5, x6\nebreak"), name="three.S")
    show(report, changes=coco.compare(report, three))
    expect(tab.locator("main h3")).to_have_text(["New: 1", "Gone: 1", "Unchanged: 2"])
    expect(tab.locator(".entry", has_text="new")).to_contain_text("a[31:0]")
    inspect()
    tab.locator("main").get_by_role("link", name="leak 3").click()
    expect(tab.locator(".culprits")).to_contain_text("or x25, x5, x6")


def test_a_repair_shows_the_code_before_and_after(tab, show, inspect, repaired):
    show(coco.Report.from_dict(repaired.to_dict()))
    expect(tab.locator("main .callout")).to_contain_text("The repaired program is secure")
    expect(tab.locator("main ins")).to_have_text(["nop"])
    expect(row_of(tab, "xor x6, x6, x7").locator("code")).to_have_count(2)
    inspect()


def test_a_suites_pages_have_an_index(tab, inspect, tmp_path):
    jobs = [
        program_job(tmp_path, "good.S", SECURE),
        program_job(tmp_path, "bad.S", LEAKY) | {"name": MARKUP},
        program_job(tmp_path, "broken.S", "not an instruction"),
    ]
    coco.check(write_suite(tmp_path, *jobs), cache=False).write_reports(tmp_path / "pages", "html")
    tab.goto((tmp_path / "pages" / "index.html").as_uri())
    expect(tab.locator(".badge")).to_have_text(["failed", "error", "passed"])
    inspect()
    tab.get_by_role("link", name=MARKUP).click()
    expect(tab.locator("main h2")).to_contain_text("Leak 1")
    tab.get_by_role("link", name="All jobs").click()
    expect(tab.locator("main")).to_contain_text("1 of 3 passed")


def test_released_reports_open(tab, show, inspect):
    for name in ("report_format1.json", "release/report.json"):
        report = coco.load_report(FIXTURES / name)
        show(report, "#finding=1&cycle=2")
        expect(tab.locator("main h2")).to_contain_text("Leak 1")
        tab.keyboard.press("o")
        expect(tab.locator("main")).to_contain_text("confirmed leak")
    inspect()


def test_a_leak_in_an_inlined_function_leads_to_its_call(tab, show, inspect, tmp_path):
    show(coco.verify(stories.write_inlined_leak(tmp_path), "rv32", model="value"), "#finding=1")
    calls = tab.locator(".culprits .inlined li")
    expect(calls).to_contain_text(["in join, inlined at joining.h:7", "in opened, inlined at caller.c:8"])
    inspect()
    calls.get_by_role("button", name="caller.c:8").click()
    expect(tab.locator("#source .blamed")).to_contain_text("revealed = opened(shares);")
    tab.get_by_label("Search").fill("caller.c:8")
    expect(tab.locator(".entry")).to_have_count(1)
