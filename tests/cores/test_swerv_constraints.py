"""Each software constraint of the SweRV, broken and obeyed, and the instructions that its findings blame."""

import pytest

from coco.support.resources import PROGRAMS

from helpers import shipped

CORE = "swerv_secured"
FOLDER = PROGRAMS / "swerv" / "constraints"

# The unit that leaks, a part of its advice, and the comments on the lines to blame.
CONSTRAINTS = {
    "pipeline_distance": ("forwarding network", "13 unrelated instructions", ["share 0", "share 1"]),
    "taken_branch": ("forwarding network", "4 behind a taken branch", ["share 0", "share 1"]),
    "bus_buffer": ("bus buffer", "a fence, a load of unrelated data", ["share 0", "share 1"]),
    "store_pipeline": ("store pipeline", "a fence, a store of unrelated data", ["share 0", "share 1"]),
    "doubleword": (
        "memory interface",
        "out of one aligned doubleword",
        ["share 1, and whatever lies beside it"],
    ),
    "back_to_back": ("data memory", "back to back", ["the offset of share 0", "the offset of share 1"]),
    "load_port": ("load write port", "no load be pending", ["share 0", "overwrites share 1"]),
}
UNRELATED = ["addi x20, x21, 1"] * 16


def verify(path, *defines):
    return shipped.verify(path, CORE, *defines, timeout=600)


@pytest.fixture
def blamed(verify_source):
    """Gives a function that verifies lines, and returns the unit and the instructions of each finding."""

    def unit_and_sources(finding):
        return finding.unit, [culprit.source for culprit in finding.instructions]

    def blamed_in(lines):
        body = "\n".join(["", "# coco: secret a = x5 ^ x6", *lines, *UNRELATED, "ebreak"])
        return [unit_and_sources(finding) for finding in verify_source(body, CORE, timeout=600).findings]

    return blamed_in


def test_every_file_is_tested():
    assert {path.stem for path in FOLDER.glob("*.S")} == set(CONSTRAINTS)


@pytest.mark.parametrize("name", CONSTRAINTS)
def test_a_broken_constraint_is_one_finding_with_its_unit_rule_and_lines(name):
    unit, rule, comments = CONSTRAINTS[name]
    (finding,) = verify(FOLDER / f"{name}.S", "BREAK").findings
    assert (finding.status, finding.unit) == ("leak", unit)
    assert rule in finding.advice
    assert [culprit.source.partition("# ")[2] for culprit in finding.instructions] == comments


@pytest.mark.parametrize("name", CONSTRAINTS)
def test_an_obeyed_constraint_is_secure(name):
    assert verify(FOLDER / f"{name}.S").verdict == "secure"


@pytest.mark.parametrize("alignment", [0, 1])
@pytest.mark.parametrize("distance", [0, 1, 4, 7])
@pytest.mark.parametrize("first", ["and x10, x5, x5", "mul x10, x5, x5"])
def test_two_instructions_that_meet_in_many_stages_are_one_cause(blamed, alignment, distance, first):
    second = "and x11, x6, x6"
    findings = blamed([*UNRELATED[:alignment], first, *UNRELATED[:distance], second])
    units = [unit for unit, _ in findings]
    assert len(units) == len(set(units))
    if distance >= 4:
        assert units[0] == "forwarding network"
    else:  # Close neighbours can meet in a read port already, and the network is then only downstream of it.
        assert units[0] in ("forwarding network", "register file")
    assert all(sources == [first, second] for _, sources in findings)


@pytest.mark.parametrize("alignment", [0, 1])
def test_overwriting_blames_the_two_writers(blamed, alignment):
    first, second = "mv x10, x5", "mv x10, x6"
    findings = blamed([*UNRELATED[:alignment], first, *UNRELATED, second])
    assert findings == [("register file", [first, second])]


@pytest.mark.parametrize("alignment", [0, 1])
def test_stores_far_apart_are_blamed_in_both_buffers(blamed, alignment):
    first, second = "sw x5, -8(sp)", "sw x6, -16(sp)"
    findings = blamed([*UNRELATED[:alignment], first, *UNRELATED, second, "lw x0, -24(sp)"])
    assert findings == [("store pipeline", [first, second]), ("bus buffer", [first, second])]


@pytest.mark.parametrize("alignment", [0, 1])
def test_a_branch_on_a_share_is_blamed_in_either_pipe(blamed, alignment):
    branch = "beq x5, x0, 1f"
    findings = blamed([*UNRELATED[:alignment], branch, "lw x8, -4(sp)", "nop", "1:"])
    assert [sources for _, sources in findings] == [[branch]]
