"""`--compose` on gadgets with an enable and a reset, beside direct proofs."""

import os
import random
from collections import Counter

import pytest

from helpers.composed_designs import (
    GADGET,
    by_composition,
    designed,
    directly,
    failed_conditions,
    random_body,
)

STALL, RESET = 4, 8


def controlled(is_asynchronous=False, free_running=""):
    """Returns the HPC2 gadget with both controls on each flop. The one named `free_running` has no enable."""
    text = GADGET.replace("input  wire                           clk", "input enable, reset, clk")
    edges = "posedge clk, posedge reset" if is_asynchronous else "posedge clk"
    lines = []
    for line in text.splitlines():
        flop, assigns, value = (part.strip() for part in line.partition("<="))
        if assigns:
            enable = "1" if flop == free_running else "enable"
            line = f"always @({edges}) if (reset) {flop} <= 0; else if ({enable}) {flop} <= {value}"
        lines.append(line.replace("always @(posedge clk) begin", "if (1) begin"))
    return "\n".join(lines)


# Shares get in only while s[0] is high.
GATED = """wire [S] c; reg [S] d; wire [S] x = s[0] ? a : 0, y = s[0] ? b : 0;
always @(posedge clk) d <= x; AND c = d & y @ 0;"""
AFTER_A_RESET = [RESET, RESET, 0, 0, 1, 1 | STALL, STALL, 1, STALL, 0, 0, 0]


@pytest.mark.parametrize("is_asynchronous", [False, True])
def test_a_gadget_may_start_with_a_reset_and_stall_with_shares_in_it(tmp_path, is_asynchronous):
    design = designed(tmp_path, GATED, controls=AFTER_A_RESET, gadget=controlled(is_asynchronous))
    assert by_composition(design).verdict == "secure"
    assert directly(design).verdict == "secure"


@pytest.mark.parametrize(
    ("controls", "gadget"),
    [([0, 0, 0, 1, RESET, 0, 0], controlled()), (AFTER_A_RESET, controlled(free_running="rnd_q"))],
    ids=["reset", "partial stall"],
)
def test_no_other_use_of_the_controls_is_proved(tmp_path, controls, gadget):
    report = by_composition(designed(tmp_path, GATED, controls=controls, gadget=gadget))
    assert "is reset, or stalls only in part" in failed_conditions(report)


# The result gets back to the gadget while s[1] is high.
LOOP = """wire [S] c; reg [S] q = 0, d = 0; wire [S] x = s[1] ? q : s[0] ? a : 0;
always @(posedge clk) {q, d} <= {c, x}; AND c = d & x @ 0;"""


def test_a_stall_is_no_bubble(tmp_path):
    """While the gadget waits with one product at its outputs, that product comes round as the next one."""
    controls = [0, 0, 0, 1, 1, STALL, STALL, 2 | STALL, 2, 2, 0]
    design = designed(tmp_path, LOOP, controls=controls, gadget=controlled())
    assert "no bubble" in failed_conditions(by_composition(design, model="glitch"))


@pytest.mark.usefixtures("first_leak_suffices")
def test_random_designs_are_never_proved_where_they_leak(tmp_path):
    outcomes = Counter()
    for seed in range(int(os.environ.get("COCO_COMPOSED_CASES", 12))):
        rng = random.Random(seed)
        shares = rng.choice([2, 2, 3])
        model = rng.choice(["glitch+transition", "glitch", "transition", "value"])
        controls = [RESET, 0, 0]
        for _ in range(5):
            controls += [rng.randrange(4) | rng.choice([0, 0, STALL])] * rng.randint(1, 2)
        body = random_body(rng, shares) if seed % 2 else LOOP
        design = designed(tmp_path, body, shares, controls=controls, gadget=controlled(seed % 3 == 0))
        question = {"order": shares - 1, "model": model, "timeout": 3}
        direct, composed = directly(design, **question), by_composition(design, **question)
        assert not (direct.verdict == "leak" and composed.verdict == "secure"), seed
        outcomes[direct.verdict, composed.verdict] += 1
    assert outcomes["secure", "secure"], outcomes
    assert outcomes["leak", "leak"], outcomes
