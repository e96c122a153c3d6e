"""SILVER's netlists get the verdicts that are known for their gadgets."""

import pytest

import coco

from helpers.circuits import write

# A domain-oriented AND whose inner terms have no register. Its second mask register inverts.
DOM_AND = """\
in 0 0_0
in 1 0_1
in 2 1_0  # b
in 3 1_1
ref 4
and 0 3
xor 5 4
reg 6
nand 1 2
xor 8 4
regn 9
and 0 2
and 1 3
xor 7 11
xor 10 12
out 13 0_0
out 14 0_1
"""

LIBRARY = """\
% Two cells.
Library mine
Gate 2 EOR EOR_STRONG xor 2 P Q 1 R
Reg 1 STORE reg 2 IN TICK 2 OUT OUT_N
"""

REFRESH = """\
module refresh (tick, x, r, y);
  (* SILVER="clock" *) input tick;
  (* SILVER="[1:0]_0,[0:1]_1" *) input [3:0] x;
  (* SILVER="refresh" *) input r;
  (* SILVER="0_[0:1]" *) output [1:0] y;
  wire m, n;
  EOR first (.P(x[3]), .Q(r), .R(m));
  EOR_STRONG second (.P(x[0]), .Q(r), .R(n));
  STORE keep_first (.IN(m), .TICK(tick), .OUT(y[1]));
  STORE keep_second (.IN(n), .TICK(tick), .OUT_N(y[0]));
endmodule
"""


@pytest.mark.parametrize(
    ("notion", "model", "verdict"),
    [
        ("probing", "glitch", "secure"),
        ("ni", "glitch+transition", "secure"),
        ("sni", "value", "secure"),
        ("sni", "glitch", "leak"),
        ("pini", "value", "leak"),
        ("uniform", "value", "secure"),
    ],
)
def test_the_notions_of_a_dom_and(tmp_path, notion, model, verdict):
    report = coco.verify_circuit(write(tmp_path, "and.nl", DOM_AND), notion=notion, model=model)
    assert report.verdict == verdict


def test_outputs_without_numbers_are_the_shares_of_one(tmp_path):
    path = write(tmp_path, "and.nl", DOM_AND.replace("13 0_0", "13").replace("14 0_1", "14"))
    assert coco.verify_circuit(path, notion="uniform").verdict == "secure"


def test_only_the_filled_pipeline_counts(tmp_path):
    """The mask takes two cycles to arrive, and cancels after a third."""
    text = "in 0 0_0\nin 1 0_1\nref 2\nreg 2\nreg 3\nxor 0 4\nxor 5 1\n"
    assert coco.verify_circuit(write(tmp_path, "a.nl", text), model="value").verdict == "secure"
    report = coco.verify_circuit(write(tmp_path, "b.nl", text + "reg 6\nxor 7 2\n"), model="value")
    assert [probe.net for finding in report.findings for probe in finding.probes] == ["xor_line9"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("ref 4\n", "\nref 4\n", "and.nl:5: the line has no node"),
        ("nand 1 2", "nant 1 2", "and.nl:9: unknown operation 'nant'; did you mean 'nand'?"),
        ("nand 1 2", "nand 1", "expected 'nand NODE NODE'"),
        ("nand 1 2", "nand 1 17", "there is no node 17"),
        ("nand 1 2", "nand 1 10", "lies on a loop"),
        ("in 1 0_1", "in 1 0_2", "the share 0_1 is missing"),
        ("in 1 0_1", "in 1 0_0", "the share 0_0 is given twice"),
    ],
)
def test_bad_lists(tmp_path, old, new, message):
    with pytest.raises(coco.CocoError) as error:
        coco.verify_circuit(write(tmp_path, "and.nl", DOM_AND.replace(old, new)))
    assert message in str(error.value)


def test_annotated_verilog_with_its_library(tmp_path):
    """The outer bits of x are the shares of one secret, so their refreshed values leak together."""
    design, library = write(tmp_path, "refresh.v", REFRESH), write(tmp_path, "Library.txt", LIBRARY)
    assert coco.verify_circuit(design, liberty=library, notion="sni").verdict == "secure"
    leaky = REFRESH.replace("endmodule", "EOR both (.P(y[0]), .Q(y[1]), .R(plain));\nendmodule")
    report = coco.verify_circuit(write(tmp_path, "leaky.v", leaky), liberty=library)
    assert [finding.secrets for finding in report.findings] == [("secret 1",)]


def test_a_suite_needs_only_the_list(tmp_path):
    write(tmp_path, "and.nl", DOM_AND)
    suite = write(tmp_path, "suite.toml", '[[job]]\ndesign = "and.nl"\nexpect = "secure"\n')
    assert [result.outcome for result in coco.check(suite).results] == ["secure"]


def test_an_output_with_one_share_is_no_output_of_the_gadget(tmp_path):
    report = coco.verify_circuit(write(tmp_path, "and.nl", DOM_AND + "out 4 1_0\n"), notion="uniform")
    assert report.verdict == "secure"
    assert "count as wires" in " ".join(report.assumptions)


def test_an_attribute_that_a_macro_leaves_out_masks_nothing(tmp_path):
    text = """module top(a0, a1, b, y);
        (* SILVER="0_0" *) input a0; (* SILVER="0_1" *) input a1;
        `ifndef MASKED
        (* SILVER="control" *) input b;
        `else
        (* SILVER="refresh" *) input b;
        `endif
        output y; assign y = (a0 ^ b) ^ a1;
    endmodule"""
    with pytest.raises(coco.CocoError, match="'b' has the attribute SILVER twice"):
        coco.verify_circuit(write(tmp_path, "top.v", text), model="value")
