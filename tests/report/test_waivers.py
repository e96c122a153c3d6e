"""A waiver follows its finding through harmless edits, and covers nothing else."""

from contextlib import chdir
from dataclasses import replace

import pytest

import coco
from coco.support.resources import PROGRAMS

from helpers.command_line import run_coco
from helpers.reporting import LEAKY, SECURE, program_job, write_circuit, write_suite


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def verify(folder, text, **options):
    (folder / "p.S").write_text(text)
    return coco.verify("p.S", "ibex_secured", simulator="builtin", **options)


@pytest.fixture(scope="module")
def leaky_report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("leaky")
    with chdir(folder):
        return verify(folder, LEAKY)


@pytest.fixture
def waivers(tmp_path, leaky_report):
    """Gives a file that waives the one finding of the leaky program."""
    (tmp_path / "waivers.toml").write_text(coco.waiver_stubs(leaky_report, "Accepted."))
    return tmp_path / "waivers.toml"


def test_it_survives_moved_lines_and_a_new_netlist(tmp_path, waivers, leaky_report):
    # More data means a larger memory, and so other net numbers.
    moved = LEAKY.replace("_start:", "\n\n_start: nop\nnop\nagain:").replace("x6, x7", "x6,x7  # here")
    report = verify(tmp_path, f"{moved}la x1, big\n.data\nbig: .zero 1100", waivers=waivers)
    assert report.gates > leaky_report.gates
    assert (report.verdict, report.exit_code, report.waived) == ("leak", 1, True)
    (waiver,) = report.waivers
    assert (waiver.reason, waiver.matched, waiver.stale) == ("Accepted.", 1, False)


def test_it_survives_renumbered_nets_of_a_circuit(tmp_path):
    stubs = coco.waiver_stubs(coco.verify_circuit(**write_circuit(tmp_path, output="sbox._12_")), "Accepted.")
    (tmp_path / "w.toml").write_text(stubs)
    for name, is_waived in [("sbox._57_", True), ("mixer._12_", False)]:
        report = coco.verify_circuit(**write_circuit(tmp_path, output=name), waivers="w.toml")
        assert report.waived == is_waived


@pytest.mark.parametrize(
    ("old", "new", "standing"),
    [
        ("\n\nxor", "\nnop\nxor", "stale: no finding fits it"),
        ("xor x6, x6, x7", "and x6, x6, x7", "stale: no finding fits it"),
        ("secret a", "secret key", "stale: its finding also reveals key[0]"),
        ("ebreak", "nop\nxor x8, x5, x6\nebreak", "waives 1 finding"),
    ],
)
def test_it_covers_no_other_leak(old, new, standing, tmp_path, waivers):
    report = verify(tmp_path, LEAKY.replace(old, new), waivers=waivers)
    assert (report.waived, report.waivers[0].standing) == (False, standing)


def test_a_second_finding_like_the_waived_one_voids_the_waiver(waivers, leaky_report):
    doubled = replace(leaky_report, findings=leaky_report.findings * 2)
    report = coco.apply_waivers(doubled, coco.read_waivers(waivers))
    assert not report.waived
    assert report.waivers[0].standing == "stale: 2 findings fit it, but its count is 1"


def test_a_run_that_did_not_search_everywhere_is_not_waived(tmp_path, waivers):
    report = verify(tmp_path, LEAKY, waivers=waivers)
    assert report.waived
    assert not replace(report, incomplete="the time ran out").waived
    assert not verify(tmp_path, LEAKY, waivers=waivers, order=2).waived
    joint_leaks = coco.verify(PROGRAMS / "dom_and.S", "ibex_secured", simulator="builtin", order=2)
    assert coco.waiver_stubs(joint_leaks) == ""


def test_a_waived_run_meets_only_that_expectation(tmp_path, waivers):
    job = program_job(tmp_path, "p.S", LEAKY, waivers=waivers.name)
    jobs = [job | {"expect": expected} for expected in ("waived", "leak", "secure")]
    jobs.append(program_job(tmp_path, "q.S", SECURE, "waived", waivers=waivers.name))
    results = coco.check(write_suite(tmp_path, *jobs)).results
    assert [result.status for result in results] == ["passed", "failed", "failed", "failed"]
    assert results[0].report.verdict == "leak"


def test_a_draft_needs_its_reason(tmp_path):
    (tmp_path / "p.S").write_text(LEAKY)
    verifying = ["verify", "p.S", "--core", "ibex_secured", "--simulator", "builtin"]
    run_coco(*verifying, "--json", "r.json")
    draft = run_coco("waive", "r.json").stdout
    (tmp_path / "w.toml").write_text(draft)
    refused = run_coco(*verifying, "--waivers", "w.toml")
    assert refused.returncode == 2
    assert "w.toml:3: " in refused.stderr
    assert "say why" in refused.stderr
    (tmp_path / "w.toml").write_text(draft.replace('""', '"Test keys only."'))
    accepted = run_coco(*verifying, "--waivers", "w.toml")
    assert accepted.returncode == 1
    assert "(waives 1 finding): Test keys only." in accepted.stdout


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [('reason = "Accepted."', "", "reason' is missing"), ("unit =", "unti =", "did you mean 'unit'")],
)
def test_a_bad_waiver_is_an_error(old, new, cause, waivers):
    waivers.write_text(waivers.read_text().replace(old, new))
    with pytest.raises(coco.CocoError, match=cause):
        coco.read_waivers(waivers)


TOP_BIT = """# coco: secret key = x14 - x15
# coco: secret p = x12 - x13
_start: {}
srli x20, x12, 31; srli x21, x13, 31; nop
xor x22, x20, x21
ebreak"""
REVEAL = """# coco: secret pt = x4 ^ x5
# coco: secret key = x6 ^ x7
_start: {}; jal reveal; ebreak
reveal: nop
mask.b.unmask x20, x10
ret"""
ENCRYPT = "mask.b.xor x10, x4, x6"


@pytest.mark.parametrize(
    ("program", "accepted", "changed", "note"),
    [
        (TOP_BIT, "nop", "mask.a.add x12, x12, x14", "may also reveal key"),
        (REVEAL, ENCRYPT, f"mask.b.remask x10, x6; jal reveal; {ENCRYPT}", "gate/cycle pairs, not"),
        (REVEAL, ENCRYPT, "mask.b.remask x10, x6", "no longer involves pt[31:0]"),
    ],
    ids=["sampled", "more often", "fewer secrets"],
)
def test_it_covers_no_other_value_at_the_same_instruction(program, accepted, changed, note, tmp_path):
    def report_of(code):
        (tmp_path / "p.S").write_text(program.format(code))
        return coco.verify("p.S", "ise_core", model="value", simulator="builtin", exhaustive=True)

    before = report_of(accepted)
    (tmp_path / "w.toml").write_text(coco.waiver_stubs(before, "Accepted."))
    patterns = coco.read_waivers("w.toml")
    assert coco.apply_waivers(before, patterns).waived
    after = coco.apply_waivers(report_of(changed), patterns)
    assert not after.waived
    assert note in after.waivers[-1].note
