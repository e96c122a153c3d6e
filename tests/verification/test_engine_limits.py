"""Runs that are stopped, or that meet something the solver cannot decide, keep what they know."""

from random import Random

import pytest

import coco
from coco.verification.budget import Budget

from bruteforce import gadgets
from bruteforce.builder import Builder
from bruteforce.case import Flop
from bruteforce.judge import verify


def circuit(build, cycles, model="value", order=1):
    """`build` returns, for some control inputs, the first cycle in which each is 1."""
    builder = Builder(Random(0), set())
    rises = build(builder) or {}
    case = builder.finish(cycles)
    case.model, case.order = model, order
    case.waves |= {net: [(int(cycle >= first),) for cycle in range(cycles)] for net, first in rises.items()}
    return case


def control_input(builder):
    return builder._add("c", None)


def rarely(builder):
    """Returns a net that is 1 too rarely for a sample, over too many masks for a table."""
    rare = builder.mask()
    for _ in range(40):
        rare = builder.gate("AND", rare, builder.mask())
    return rare


def leak_cycles(report):
    leaks = [finding for finding in report["findings"] if finding["status"] == "leak"]
    return [max(probe["cycle"] for probe in finding["probes"]) for finding in leaks]


class StopAt(coco.Monitor):
    def __init__(self, tick, stop):
        self.left, self.stop = tick, stop

    def tick(self, stage, done=0, total=None):
        self.left -= 1
        if self.left < 0:
            raise self.stop


@pytest.mark.parametrize("stop", [coco.Stopped("enough"), KeyboardInterrupt()])
@pytest.mark.parametrize(("shares", "order", "verdict"), [(3, 2, "secure"), (2, 2, "leak")])
def test_a_run_that_is_stopped_at_any_point_is_never_secure(
    tmp_path, monkeypatch, stop, shares, order, verdict
):
    # Every run must tick equally often, however long it waits for a thread.
    monkeypatch.setattr("coco.solver.workers.POLL_SECONDS", 1000)
    monkeypatch.setattr("coco.solver.ladder.POLL_SECONDS", 1000)

    def build(builder):
        gadgets.hpc2(builder, builder.secret(shares), builder.secret(shares))

    case, verdicts = circuit(build, 3, "glitch", order), []
    while True:
        monitor = StopAt(len(verdicts), stop)
        report = verify(case, tmp_path, monitor=monitor)
        if monitor.left >= 0:
            break
        assert report["incomplete"]
        verdicts.append(report["verdict"])
    assert report["verdict"] == verdict
    assert verdicts[0] == "unproven"
    assert "secure" not in verdicts
    assert ("leak" in verdicts) == (verdict == "leak")


def test_views_that_outgrow_the_memory_within_a_cycle_end_the_run(tmp_path):
    def build(builder):
        builder.xor(builder.secret(2)[0], *(builder.mask() for _ in range(3000)))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Budget, "_check_memory", lambda _: None)  # the process is past 4 MiB from the start
        report = verify(circuit(build, 1, "glitch"), tmp_path, memory=4)
    assert (report["verdict"], report["cycles"]) == ("unproven", 0)
    assert report["incomplete"] == "the memory limit of 4 MiB was reached; cycles 0 to 0 were not checked"


def test_an_unproven_part_does_not_hide_a_leak_of_its_cycle(tmp_path):
    def build(builder):
        x, y, rare = builder.secret(2), builder.secret(2), rarely(builder)
        early, late = control_input(builder), control_input(builder)
        faint = [
            builder.register(builder.gate("AND", builder.gate("AND", share, rare), early)) for share in x
        ]
        enabled = builder.register(early)
        for flop in (*faint, enabled):
            builder.case.cells[flop].start = 0
        plain = builder.xor(*faint, y[0], builder.gate("AND", y[1], enabled))
        builder.xor(builder.gate("AND", plain, late), builder.mask())
        return {early: 2, late: 5}

    assert min(leak_cycles(verify(circuit(build, 7, "glitch"), tmp_path))) == 3


@pytest.mark.parametrize(("order", "count"), [(2, 70), (3, 6)])
def test_many_unproven_pairs_do_not_hide_a_pair_that_leaks(tmp_path, order, count):
    def build(builder):
        x, rare, late = builder.secret(order + 1), rarely(builder), control_input(builder)
        for gate in [*(builder.gate("AND", rare, builder.mask()) for _ in range(count)), late]:
            builder.xor(builder.gate("AND", x[0], gate), builder.gate("AND", x[1], gate))
        return {late: 3}

    report = verify(circuit(build, 5, order=order), tmp_path)
    assert leak_cycles(report) == [3]
    assert any("not all others were judged" in note for note in report["notes"]) == (order == 3)


def test_labels_that_a_reset_wipes_at_once_give_no_verdict(tmp_path):
    def build(builder):
        reset, shares = builder._add("rst", None), builder.secret(2)
        builder.case.cells = {net: cell for net, cell in builder.case.cells.items() if net not in shares}
        builder.case.cells |= {net: Flop(net, reset=reset) for net in shares}
        builder.resets[reset] = 1
        builder.xor(*shares)
        return {reset: 0}

    with pytest.raises(
        coco.CocoError, match="clears every share of secret 0 as it is labelled, s1 among them"
    ):
        verify(circuit(build, 2), tmp_path)


def test_a_leak_is_found_after_many_views_have_been_forgotten(tmp_path):
    def build(builder):
        x, late = builder.secret(2), control_input(builder)
        masks = [builder.mask() for _ in range(60)]
        builder.case.labels = dict.fromkeys(masks, "volatile_random")
        builder.xor(builder.register(x[0]), *masks)
        builder.xor(x[0], builder.gate("AND", x[1], late))
        return {late: 895}

    report = verify(circuit(build, 900, "glitch+transition"), tmp_path)
    assert report["settled"]["views"] > 150_000
    assert leak_cycles(report) == [895]


@pytest.mark.usefixtures("first_leak_suffices")
def test_a_run_that_gives_up_on_more_leaks_still_has_the_earliest(tmp_path):
    """The transition in cycle 4 is judged after the values of cycle 5, which use up the work allowed."""

    def build(builder):
        x, y = builder.secret(2), builder.secret(2)
        early, late = control_input(builder), control_input(builder)
        builder.gate("MUX", *x, early)
        builder.xor(y[0], builder.gate("AND", y[1], late))
        return {early: 4, late: 5}

    case = circuit(build, 9, "transition")
    report = verify(case, tmp_path)
    assert min(leak_cycles(report)) == 4
    assert report["incomplete"].startswith("there are many leaks, and only --exhaustive goes on")
    assert verify(case, tmp_path, exhaustive=True)["incomplete"] is None
