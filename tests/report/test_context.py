"""What a report keeps for its page: trails to the labels, the tree of calls, marks, and timelines."""

import json
from unittest.mock import Mock

import pytest

import coco
from coco.verification.explain import lineage, timelines, trails

from helpers import stories

CORES = ["rv32", "ibex_secured"]


def main_way(trail):
    way = [trail.writes[0]]
    while way[-1].reads:
        way.append(trail.writes[way[-1].reads[0]])
    return way


def mnemonics(trail):
    return [write.code.text.split()[0] for write in main_way(trail) if write.code]


def ends(finding):
    return {trail.share[1]: main_way(trail)[-1].place for trail in finding.trails}


def timeline_of(context, cycle):
    every = (context.timeline, *context.further_timelines)
    return next(each for each in every if cycle - each.first in range(each.cycles))


@pytest.mark.parametrize("core", [*CORES, "swerv_secured"])
def test_each_share_is_traced_through_registers_and_memory(tmp_path, core):
    report = stories.late_leak(tmp_path, 4, core)
    finding = next(each for each in report.findings if each.instructions[-1].line == 18)
    assert ends(finding) == {0: "first[4]", 1: "second[4]"}
    first_share = next(trail for trail in finding.trails if trail.share == (0, 0))
    assert mnemonics(first_share)[-7:] == ["lw", "sw", "xor", "xor", "xor", "xor", "lw"]
    for write in main_way(first_share)[:-1]:
        timeline = timeline_of(report.context, write.cycle)
        in_flight = [stage.code[write.cycle - timeline.first] for stage in timeline.stages]
        assert timeline.code.index(write.code) in in_flight


def test_a_trail_follows_thumbs_multiple_transfers_and_conditions(tmp_path):
    body = """// coco: secret a = r0 ^ r1
    .syntax unified
    .thumb
    _start: push {r0, r2}
        pop {r4, r5}
        cmp r2, r2
        it ne
        movne r4, r2
        eor r6, r4, r1
        bkpt
    """
    (finding,) = stories.verified(tmp_path, body, "thumb2", model="value").findings
    assert ends(finding) == {0: "r0", 1: "r1"}
    assert mnemonics(finding.trails[0])[1:] == ["pop", "push"]


@pytest.mark.parametrize("core", CORES)
def test_a_trail_goes_back_past_the_start_and_names_the_source_of_a_mask(tmp_path, core):
    report = stories.library(tmp_path, "CARELESS", core=core)
    writes = [write for trail in report.findings[0].trails for write in trail.writes]
    labels = {report.context.labels[write.label].name for write in writes if write.label is not None}
    assert labels == {"key", "draw"}
    assert {write.code.line for write in writes if write.code and write.cycle < 0} == {8}


def test_a_long_trail_counts_what_it_leaves_out(tmp_path):
    turns = 2000
    way = main_way(stories.late_leak(tmp_path, turns).findings[0].trails[0])
    assert len(way) < turns
    assert len(way) + sum(write.left_out for write in way) == turns + 5


@pytest.mark.parametrize("core", CORES)
def test_a_leak_behind_a_full_journal_gets_the_same_timelines(tmp_path, monkeypatch, core):
    monkeypatch.setattr(timelines, "MOST_CYCLES", 40)
    monkeypatch.setattr(trails, "MOST_STEPS", 6)
    expected = stories.late_leak(tmp_path, 300, core).context
    assert expected.further_timelines[0].first == 0

    whole_journal = timelines.Timelines._journal

    def full_after_ten_cycles(self):
        monkeypatch.setattr(timelines.Timelines, "_journal", whole_journal)
        _, changes = whole_journal(self)
        return 10, changes[changes[:, 0] < 10]

    monkeypatch.setattr(timelines.Timelines, "_journal", full_after_ten_cycles)
    assert stories.late_leak(tmp_path, 300, core).context == expected


@pytest.mark.parametrize("core", CORES)
def test_the_timeline_has_each_write_and_the_cycles_that_a_trail_needs(tmp_path, monkeypatch, core):
    monkeypatch.setattr(timelines, "MOST_CYCLES", 40)
    turns = 20
    report = stories.late_leak(tmp_path, turns, core)
    context = report.context
    assert context.timeline.cycles == 40
    writes = set()
    for timeline in (context.timeline, *context.further_timelines):
        x5 = next(holder for holder in timeline.holders if holder.name == "x5")
        writes |= {cycle for cycle, content in x5.changes[1:] if content > 1}
    assert len(writes) >= turns - 1  # One may fall on the first cycle of a part.


@pytest.mark.parametrize("core", CORES)
def test_the_calls_share_out_the_cycles_and_the_findings(tmp_path, core):
    report = stories.library(tmp_path, "CARELESS", core=core)
    calls = report.context.calls

    def path(index):
        caller = calls[index].caller
        return calls[index].name if caller is None else f"{path(caller)} {calls[index].name}"

    by_path = {path(index): call for index, call in enumerate(calls)}
    assert sum(call.cycles for call in calls) == report.cycles
    assert by_path["main work refresh blend"].count == 2
    assert (by_path["main split"].cycles, by_path["main split"].is_cut) == (0, True)
    touched = {path(index) for finding in report.findings for index in finding.calls}
    assert "main work careless" in touched
    assert "main work refresh" not in touched
    marks = {mark.kind: (mark.count, len(mark.cycles)) for mark in report.context.marks}
    assert marks == {"start": (1, 1), "random": (3, 2), "declassify": (1, 1)}


def test_no_function_counts_as_proved_where_the_search_is_not_complete(tmp_path):
    report = stories.verified(tmp_path, stories.EIGHT_SECRETS, "rv32", model="value", order=2)
    assert [call.decided for call in report.context.calls] == [0, 0]


def test_recursion_and_tail_calls_keep_the_tree_small(tmp_path):
    body = """# coco: secret a = x5 ^ x6
    _start: li a0, 50
        call down
        call last
        ebreak
    down: addi a0, a0, -1
        addi sp, sp, -4; sw ra, 0(sp)
        beqz a0, 1f
        call down
    1:  lw ra, 0(sp); addi sp, sp, 4
        j last
    .type last, @function
    last: ret
    .size last, 4
    """
    calls = stories.verified(tmp_path, body, "rv32").context.calls
    expected = [("_start", None, 1), ("down", 0, 50), ("last", 1, 50), ("last", 0, 1)]
    assert [(call.name, call.caller, call.count) for call in calls] == expected


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda saved: saved["findings"][0]["trails"][0]["writes"][0].update(reads=[0]), "leads nowhere"),
        (lambda saved: saved["findings"][0].update(calls=[99]), "names a call"),
        (lambda saved: saved["context"]["calls"][1].update(caller=1), "after its caller"),
    ],
)
def test_a_damaged_context_is_refused(tmp_path, damage, cause):
    report = stories.verified(tmp_path, stories.EIGHT_SECRETS, "rv32", model="value")
    saved = json.loads(json.dumps(report.to_dict()))
    assert coco.Report.from_dict(saved).findings[0].trails == report.findings[0].trails
    damage(saved)
    with pytest.raises(coco.CocoError, match=cause):
        coco.Report.from_dict(saved)


def test_a_leak_counts_on_each_path_although_its_instruction_retires_later(tmp_path):
    pause = "nop\n" * 12
    callers = "".join(f"{name}: mv x9, ra\n{pause}call meet\n{pause}jr x9\n" for name in "fgh")
    body = f"""# coco: secret a = x5 ^ x6
    _start: call f
        call g
        call h
        ebreak
    {callers}
    meet: and x0, x5, x0; and x0, x5, x0
        and x0, x6, x0; and x0, x6, x0
        .rept 8; and x0, x0, x0; add x0, x0, x0; .endr
        ret
    """
    report = stories.verified(tmp_path, body, "swerv_secured", model="transition")
    touched = {index for finding in report.findings for index in finding.calls}
    assert {index for index, call in enumerate(report.context.calls) if call.name == "meet"} < touched


def test_no_function_counts_as_proved_on_a_label_that_was_overwritten(tmp_path):
    body = """# coco: secret a = x5 ^ x6
    # coco: secret b = shares[4] ^ shares+4[4]
    _start: la x10, shares
        sw x0, 0(x10)
        call join
        xor x7, x5, x6
        ebreak
    join: lw x11, 0(x10)
        lw x12, 4(x10)
        xor x13, x11, x12
        ret
    .data
    shares: .word 0, 0
    """
    with pytest.raises(coco.CocoError, match="overwrit"):
        stories.verified(tmp_path, body.replace("xor x7, x5, x6", "nop"), "rv32", model="value")
    report = stories.verified(tmp_path, body, "rv32", model="value")
    assert [call.decided for call in report.context.calls] == [0, 0]


@pytest.mark.parametrize("stop", [KeyboardInterrupt, MemoryError])
@pytest.mark.parametrize("step", [(lineage.Lineage, "advance_to"), (timelines.Timelines, "around")])
def test_a_stop_after_the_checking_keeps_the_findings(tmp_path, monkeypatch, step, stop):
    def stopped(*_):
        raise stop

    monkeypatch.setattr(*step, stopped)
    report = stories.verified(tmp_path, stories.THREE_LEAKS)
    assert (report.verdict, len(report.findings), report.incomplete) == ("leak", 3, None)
    assert coco.Report.from_dict(json.loads(json.dumps(report.to_dict()))).findings[0].drawings


def test_a_second_pass_that_is_stopped_leaves_the_first_journal(tmp_path, monkeypatch):
    whole_journal, record_again = timelines.Timelines._journal, timelines.Timelines._record_again

    def full_after_ten_cycles(self):
        monkeypatch.setattr(timelines.Timelines, "_journal", whole_journal)
        _, changes = whole_journal(self)
        return 10, changes[changes[:, 0] < 10]

    def stopped_at_the_second_tick(self, windows, _):
        record_again(self, windows, Mock(side_effect=[None, KeyboardInterrupt]))

    monkeypatch.setattr(timelines, "MOST_CYCLES", 40)
    monkeypatch.setattr(timelines.Timelines, "_journal", full_after_ten_cycles)
    monkeypatch.setattr(timelines.Timelines, "_record_again", stopped_at_the_second_tick)
    timeline = stories.late_leak(tmp_path, 300).context.timeline
    assert (timeline.first, timeline.cycles) == (0, 10)
    assert "x5" in {holder.name for holder in timeline.holders}
