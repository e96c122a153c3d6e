"""Long runs at order 2 are proved whole, and a late leak in them is found."""

import pytest

import coco
from coco.solver import choices, probes

RING = """
module ring #(parameter int W = 32) (
  input logic clk, load, slip, input logic [2:0][W-1:0] x, r, output logic [2:0][W-1:0] s);
  logic [2:0][2:0][W-1:0] terms;
  logic [2:0][W-1:0] masks;
  assign masks = {r[2], r[1], r[0][W-1:1], r[0][0] & ~slip};
  for (genvar i = 0; i < 3; i++) begin : g_share
    for (genvar j = 0; j < 3; j++) begin : g_term
      logic [W-1:0] product;
      assign product = {s[i][W-2:0], s[i][W-1]} & {s[j][W-4:0], s[j][W-1:W-3]};
      always_ff @(posedge clk) terms[i][j] <= product ^ (i == j ? s[i] : masks[i + j - 1]);
    end
    always_ff @(posedge clk) s[i] <= load ? x[i] : terms[i][0] ^ terms[i][1] ^ terms[i][2];
  end
endmodule
"""
LABELS = """
x [31:0] = secret 31:0 at 1
x [63:32] = secret 31:0 at 1
x [95:64] = secret 31:0 at 1
r [95:0] = random
"""


def verify_ring(folder, cycles, slip):
    """Verifies three shares that go round a layer of DOM ANDs. From cycle `slip` on, one mask is 0."""
    (folder / "ring.sv").write_text(RING)
    (folder / "labels.txt").write_text(LABELS)
    lines = ["2: *=0 load=1", f"{slip - 2}: load=0", f"{cycles - slip}: slip=1"]
    (folder / "stimulus.txt").write_text("\n".join(lines[: 2 if slip == cycles else 3]))
    files = {"labels": folder / "labels.txt", "stimulus": folder / "stimulus.txt"}
    return coco.verify_circuit(folder / "ring.sv", clock="clk", model="glitch", order=2, **files)


def test_a_run_with_more_views_than_sat_takes_is_proved(tmp_path):
    report = verify_ring(tmp_path, 150, slip=150)
    assert (report.verdict, report.cycles) == ("secure", 150)
    assert report.settled["support"] + report.settled["sweep"] > choices.MOST_VIEWS


@pytest.mark.parametrize("most_split_nodes", [0, probes.MOST_SPLIT_NODES])
def test_a_mask_that_fails_late_gives_a_leak_of_two_probes(tmp_path, monkeypatch, most_split_nodes):
    monkeypatch.setattr(probes, "MOST_SPLIT_NODES", most_split_nodes)
    (finding,) = verify_ring(tmp_path, 64, slip=60).findings
    assert (finding.status, len(finding.probes)) == ("leak", 2)
    assert finding.cycle in (60, 61)
