"""The report page, clicked through in headless Chromium."""

import json
import os
from dataclasses import replace
from functools import cache

import pytest
from playwright.sync_api import expect, sync_playwright

import coco
from coco.report.page import document
from coco.support.resources import PROGRAMS

from helpers.browsers import CHROMIUM, watched
from helpers.reporting import LEAKY, MARKUP, MARKUP_FILE, write_circuit
from helpers.stories import THREE_LEAKS

pytestmark = pytest.mark.skipif(not (CHROMIUM or os.environ.get("CI")), reason="needs Chromium")


def verified(path, **options):
    return coco.verify(path, "ibex_secured", simulator="builtin", **options)


@cache
def shipped(name, order=1):
    return verified(PROGRAMS / name, order=order)


@pytest.fixture(scope="module")
def three(tmp_path_factory):
    path = tmp_path_factory.mktemp("three") / "three.S"
    path.write_text(THREE_LEAKS)
    report = verified(path)
    path.unlink()  # the page needs nothing but the JSON
    return coco.Report.from_dict(json.loads(json.dumps(report.to_dict())))


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM) as launched:
        yield launched


@pytest.fixture
def show(browser, tmp_path):
    """Gives a function that opens a report."""
    with watched(browser.new_page(viewport={"width": 1500, "height": 950})) as tab:

        def opened(report, fragment=""):
            path = tmp_path / "page.html"
            coco.write_html(report, path)
            tab.goto(path.as_uri() + fragment)
            tab.wait_for_selector("main h2")
            return tab

        yield opened


def cell(tab, row):
    """What a row of the timeline holds in the current cycle."""
    return tab.locator("#timeline tr", has=tab.get_by_role("rowheader", name=row, exact=True)).locator(".now")


def test_a_leak_shows_in_every_view(show):
    tab = show(shipped("dom_and_leaky.S"))
    expect(tab.locator("main h2")).to_contain_text("register file reveals a[31:0] by a transition")
    expect(tab.locator("#source .blamed .gutter")).to_have_text(["19", "20", "21"])
    expect(tab.locator(".chances tr")).to_have_text(["if a[0] = 025%", "if a[0] = 175%"])
    expect(tab.locator(".gate .name")).to_have_text(["x6", "x10"])
    expect(tab.locator(".rtl .blamed")).to_contain_text("tree[2*i] | tree[2*i+1]")
    expect(cell(tab, "execute")).to_have_text("and x11, x6, x8")
    expect(cell(tab, "x6")).to_have_text("a₁")

    tab.get_by_role("button", name="in cycle 7").click()
    expect(cell(tab, "x10")).to_have_text("f(a₀, b₀)")
    expect(tab.locator("#source .focused .gutter")).to_have_text("20")
    tab.locator(".gate", has_text="x6").click()
    expect(tab.locator("figcaption p")).to_contain_text("holds a₁")
    tab.get_by_text("It reaches 352 gates").click()
    expect(tab.locator("details tr")).to_have_count(352)


def test_the_scrubber_and_the_source_move_the_timeline(show):
    tab = show(shipped("dom_and_leaky.S"))
    tab.locator("input[type=range]").fill("0")
    expect(cell(tab, "execute")).to_have_text("and x12, x5, x8")
    expect(tab.locator("#source .line:has(.stage) .gutter")).to_have_text("13")
    tab.locator("#source .gutter", has_text="16").click()
    expect(cell(tab, "execute")).to_have_text("and x13, x6, x7")
    assert tab.url.endswith("#finding=1&cycle=3")
    tab.reload()
    expect(tab.locator("input[type=number]")).to_have_value("3")
    tab.get_by_label("stages").uncheck()
    expect(cell(tab, "execute")).to_have_count(0)


def test_search_and_filters(show, three):
    tab = show(three)
    listed = tab.locator(".entry .what")
    expect(listed).to_have_text(["a[31:0]", "b[31:0]", "c[31:0]"])
    for name, value, left in [("secret", "b", "b"), ("kind", "value", "c"), ("unit", "register file", "ab")]:
        tab.get_by_label(name, exact=True).select_option(value)
        expect(listed).to_have_text([f"{secret}[31:0]" for secret in left])
        tab.get_by_label(name, exact=True).select_option("")
    tab.get_by_label("Search").fill("SECOND x8")
    expect(tab.get_by_role("status")).to_have_text("1 of 3 causes")
    tab.keyboard.press("Enter")
    expect(tab.locator("main h2")).to_contain_text("b[31:0]")


def test_links_and_the_keyboard(show, three):
    tab = show(three, "#finding=2")
    title, cycle = tab.locator("main h2"), tab.locator("input[type=number]")
    for key, text in [("j", "Leak 3"), ("j", "Leak 3"), ("k", "Leak 2"), ("o", "Not proved secure")]:
        tab.keyboard.press(key)
        expect(title).to_contain_text(text)
    for key, now in [("n", 1), ("n", 4), ("ArrowRight", 5), ("p", 4), ("ArrowLeft", 3)]:
        tab.keyboard.press(key)
        expect(cycle).to_have_value(str(now))
    tab.go_back()
    expect(title).to_contain_text("Leak 2")
    tab.get_by_role("button", name="Finding 3").click()
    assert tab.url.endswith("#finding=3")
    tab.locator(".entry", has_text="a[31:0]").click()
    expect(title).to_contain_text("Leak 1")
    tab.keyboard.press("?")
    expect(tab.get_by_role("dialog")).to_contain_text("Next finding")
    tab.keyboard.press("Escape")
    tab.keyboard.type("/jk")
    expect(tab.get_by_label("Search")).to_have_value("jk")


def test_light_and_dark(show, three):
    tab, white = show(three), "rgb(255, 255, 255)"
    expect(tab.locator("body")).to_have_css("background-color", white)
    tab.emulate_media(color_scheme="dark")
    expect(tab.locator("body")).not_to_have_css("background-color", white)
    tab.get_by_role("button", name="Theme").click()
    expect(tab.locator("body")).to_have_css("background-color", white)


def test_a_secure_run_shows_what_was_proved(show):
    tab = show(shipped("dom_and.S"), "#finding=7")
    for text in ["No single probe learns anything", "13 cycles", "a₀ in x5", "synthesis may add leaks"]:
        expect(tab.locator("main")).to_contain_text(text)
    expect(tab.locator("nav")).to_be_hidden()


def test_a_run_that_stopped_claims_no_proof(show):
    tab = show(verified(PROGRAMS / "dom_and.S", timeout=1e-6))
    expect(tab.locator("main h2")).to_have_text("Not proved secure")
    expect(tab.locator("main")).to_contain_text("time limit")


def test_each_probe_of_a_set_has_its_drawing(show):
    tab = show(shipped("dom_and.S", order=2))
    expect(tab.locator("figure")).to_have_count(2)


def test_many_findings_are_listed_in_parts_from_compressed_data(show, three, monkeypatch):
    monkeypatch.setattr(document, "PLAIN_BYTES", 0)
    tab = show(replace(three, findings=tuple(replace(three.findings[0], pairs={}) for _ in range(350))))
    expect(tab.locator("#data")).to_have_attribute("data-encoding", "gzip")
    tab.get_by_text("Further causes").click()
    expect(tab.locator(".entry .what")).to_have_count(50)


def test_a_report_with_only_the_required_fields_opens(show, three):
    whole = three.to_dict()
    bare = {key: whole[key] for key in ("format", "verdict", "order", "model", "cycles", "gates", "seconds")}
    probes = [{"net": "n", "cycle": 1}]
    bare["findings"] = [{"status": "leak", "probes": probes, "secrets": ["a[0]"], "instructions": []}]
    expect(show(coco.Report.from_dict(bare)).locator("main h2")).to_contain_text("reveals a[0]")


def test_markup_in_a_comment_or_a_file_name_stays_text(show, tmp_path):
    comment, path = f"</script><!--<script>{MARKUP}", tmp_path / MARKUP_FILE
    path.write_text(LEAKY.replace("xor x6, x6, x7", f"xor x6, x6, x7 // {comment}"))
    tab = show(verified(path))
    expect(tab.locator("#source .focused")).to_contain_text(comment)
    expect(tab.locator("h1")).to_contain_text(path.name)
    assert path.name in tab.title()
    expect(tab.locator("img")).to_have_count(0)


def test_markup_in_a_net_name_stays_text(show, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tab = show(coco.verify_circuit(**write_circuit(tmp_path, output=f"</script>{MARKUP}")))
    expect(tab.locator("figcaption")).to_contain_text(f"</script>{MARKUP}")
    expect(tab.locator("img")).to_have_count(0)


def test_the_page_of_a_model_says_that_no_netlist_was_checked(show):
    tab = show(coco.verify(PROGRAMS / "dom_and_leaky.S", "rv32"))
    expect(tab.locator("#header")).to_contain_text("no netlist checked")
    expect(tab.locator("main h2")).to_contain_text("Operand bus 1 reveals a[31:0] by a transition")
    expect(cell(tab, "x6")).to_have_text("a₁")
    tab = show(coco.verify(PROGRAMS / "dom_and.S", "rv32"))
    expect(tab.locator("main .callout.secure")).to_contain_text("model. No netlist was checked.")
    expect(tab.locator("main")).not_to_contain_text("gate")
