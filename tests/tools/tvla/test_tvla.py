"""Simulated power against the verifier, against enumeration, and against SCALib's tests."""

import json
from collections import Counter
from unittest.mock import patch
from xml.etree import ElementTree

import numpy as np
import pytest
from scalib.metrics import MTtest, Ttest

import coco
from coco import TvlaOptions
from coco._kernel import LANES
from coco.support.resources import PROGRAMS
from coco.tools.tvla import power as power_module
from coco.tools.tvla.inputs import Inputs
from coco.tools.tvla.simulation import Simulation
from coco.verification.flows.circuit import Circuit, circuit_subject
from coco.verification.flows.on_core import ProgramOnCore

from bruteforce.case import CLOCK
from bruteforce.files import write_files
from bruteforce.generate import draw
from helpers.circuits import MASKED, OSU, module, needs_osu, write
from helpers.reporting import LEAKY, MARKUP, command
from helpers.running import write_source

SHARES = "# coco: secret a = x5 ^ x6\n"
FIXED = {"a": "0"}


@pytest.fixture(scope="module", autouse=True)
def _share_the_units_of_each_core():
    """Sorting a core's nets into units takes most of a short assessment, so it is done once for each."""
    find_units, known = power_module._units, {}

    def shared_units(subject):
        if not isinstance(subject, ProgramOnCore):
            return find_units(subject)
        netlist = subject.netlist.sha256()
        if netlist not in known:
            known[netlist] = find_units(subject)
        return known[netlist]

    with patch.object(power_module, "_units", shared_units):
        yield


def assess(program, core="ibex_secured", **options):
    return coco.assess(program, core, TvlaOptions(**options), simulator="builtin")


def assess_circuit(folder, body, labels=MASKED, stimulus="2: *=0\n2: p=1", **options):
    files = {
        "labels": write(folder, "labels.txt", labels),
        "stimulus": write(folder, "stimulus.txt", stimulus),
    }
    return coco.assess_circuit(
        write(folder, "top.v", module(body)), TvlaOptions(**options), clock="clk", **files
    )


def test_an_overwritten_share_shows_in_the_toggles(tmp_path):
    path = write_source(tmp_path, SHARES + "nop; nop; mv x5, x6; nop; nop; ebreak")
    result = assess(path, values=FIXED)
    assert result.max_t > 20
    assert result.leaking_cycles() == result.formal_cycles() == [2, 3]
    assert (result.peaks[0].channel, result.source[2]) == ("register file", "test.S:2  addi x5, x6, 0")
    assert not assess(path, values=FIXED, power="weight").leaks


def test_an_unmasked_value_shows_in_the_weight(tmp_path):
    result = assess(
        write_source(tmp_path, SHARES + "nop; xor x7, x5, x6; li x7, 0; nop; ebreak"), power="weight"
    )
    assert result.leaking_cycles() == result.formal_cycles() == [1, 2]


def test_the_fixed_input_matters(tmp_path):
    """With half of its bits set, the fixed input toggles as much as a random one."""
    path = write_source(tmp_path, SHARES + "xor x7, x5, x6; ebreak")
    none_set, half_set, all_set = (
        assess(path, values={"a": value}, power="weight", traces=2000).t[0, 0, 1]
        for value in ("0", "ffff", "ffffffff")
    )
    assert none_set < -20
    assert abs(half_set) < 4.5
    assert all_set > 20


@pytest.mark.parametrize(
    ("program", "core", "options"),
    [
        ("dom_and.S", "ibex_secured", {"traces": 50_000}),
        ("dom_and.S", "ibex_secured", {"power": "weight"}),
        ("ntt_butterfly.S", "ibex_secured", {}),
        ("dom_and_order2.S", "ibex_secured", {"order": 2, "bivariate": True}),
        pytest.param("swerv/dom_and.S", "swerv_secured", {"delays": OSU}, marks=needs_osu),
    ],
)
def test_a_proved_program_stays_under_the_threshold(program, core, options):
    result = assess(PROGRAMS / program, core, **options)
    assert (result.report.verdict, result.leaks) == ("secure", False)
    assert 4.5 < result.threshold < 7
    assert result.max_t > 1


def test_two_shares_show_together_at_second_order(tmp_path):
    path = write_source(tmp_path, SHARES + "mv x7, x5; nop; nop; nop; nop; mv x8, x6; nop; ebreak")
    result = assess(path, bivariate=True)
    first, second = result.peaks[0].cycles
    assert (result.leaking_cycles(), result.leaks) == ([], True)
    assert first <= 1 < 5 <= second


@needs_osu
def test_a_glitch_shows_only_with_delays(tmp_path):
    """The mask comes late, through a chain of gates, so the shares meet before it."""
    chain = "".join(f"wire r{n + 1} = r{n} ^ p0;" for n in range(6))
    body = f"""reg q0 = 0, q1 = 0, r0 = 0, p0 = 0;
        always @(posedge clk) if (p) {{q0, q1, r0}} <= {{a0, a1, r}};
        always @(posedge clk) p0 <= p0; {chain} assign y = (q0 ^ r6) & q1;"""
    assert not assess_circuit(tmp_path, body, traces=200_000).leaks
    result = assess_circuit(tmp_path, body, traces=200_000, delays=OSU)
    assert result.leaking_cycles() == [3]
    assert 3 in result.formal_cycles()


def test_noise_hides_a_leak_until_there_are_more_traces(tmp_path):
    body, options = "assign y = a0 ^ a1;", {"power": "weight", "noise": 15}
    assert not assess_circuit(tmp_path, body, traces=1000, **options).leaks
    assert assess_circuit(tmp_path, body, traces=400_000, **options).leaks


def test_a_circuit_s_fixed_and_public_values(tmp_path):
    def total_t(**values):
        body, labels = "assign y = (a0 ^ a1) & p;", MASKED + "p = public"
        return assess_circuit(tmp_path, body, labels, power="weight", values=values).t[0, 0, 0]

    assert total_t(secret="1") > 10
    assert total_t(p="1") < 1.2 * total_t(p="0") < -10


def enumerated_toggles(attacker, cycles):
    """Returns the exact mean of the toggles in each cycle."""
    case, steps = attacker.case, attacker.steps
    nets = [*case.cells, CLOCK] if case.has_phases else list(case.cells)
    toggles = np.zeros(cycles)
    for before, step, (cycle, _) in zip([steps[0], *steps], steps, case.timeline(), strict=False):
        if cycle < 0:
            continue
        for net in nets:
            changes = attacker.space.apply(np.not_equal, before.values[net].table, step.values[net].table)
            toggles[cycle] += changes.values.mean()
    return toggles


def simulated_toggles(subject, seed):
    """Returns the toggles of some thousand runs with random secrets, as [cycle, run]."""
    inputs, rng = Inputs(subject, {}), np.random.default_rng(seed)
    power = Simulation(inputs, TvlaOptions(), range(subject.cycles)).power
    batches = []
    for number in range(16):
        runs = power.start(inputs.draw(np.ones(LANES, bool), rng), number)
        by_unit = runs.play(subject.cycles).reshape(subject.cycles, -1, LANES)
        batches.append(by_unit.sum(axis=1))
    return np.concatenate(batches, axis=1)


def test_mean_power_agrees_with_enumeration(tmp_path):
    """The circuits are drawn, with latches, clock gates, resets and timed labels.

    Those with an x are left out, since it has no one value to enumerate.
    So are those whose labels no label file can state.
    """
    files = {"labels": tmp_path / "labels.txt", "trace": tmp_path / "trace.vcd"}
    compared = Counter()
    for seed in range(220):
        attacker = draw(seed)
        case = attacker.case
        if attacker.space.public or case.has_program_labels:
            continue
        write_files(case, tmp_path)
        try:
            subject = circuit_subject(
                Circuit(design=tmp_path / "design.json", clock=CLOCK, from_cycle=case.from_cycle, **files)
            )
        except coco.CocoError:
            continue
        if sorted(subject.netlist.names[2:]) != sorted([CLOCK, *case.cells]):
            continue
        samples = simulated_toggles(subject, seed)
        errors = abs(samples.mean(axis=1) - enumerated_toggles(attacker, subject.cycles))
        standard_errors = samples.std(axis=1) / np.sqrt(samples.shape[1])
        assert (errors <= 5 * standard_errors + 1e-9).all(), seed
        compared[case.has_phases] += 1
    assert min(compared[True], compared[False]) >= 20


def test_the_command_s_files_and_scalib(tmp_path):
    name = MARKUP.replace(";", "").replace("/", "") + "$x$.S"
    write(tmp_path, name, LEAKY)
    core = ["--core", "ibex_secured", "--simulator", "builtin"]
    options = ["--traces", 3001, "--order", 3, "--bivariate"]
    files = ["--json", "out.json", "--plot", "out.svg", "--arrays", "out.npz"]
    result = command("tvla", name, *core, *options, *files, folder=tmp_path)
    assert (result.returncode, result.stderr) == (1, "")
    content = json.loads((tmp_path / "out.json").read_text())
    arrays = np.load(tmp_path / "out.npz")
    assert (content["traces"], content["max_t"] > 4.5, content["formal"]["verdict"]) == (3001, True, "leak")

    test, pairs = Ttest(d=3), MTtest(d=2, pois=np.array([[0], [1]], np.uint32))
    test.fit_u(arrays["traces"], arrays["classes"])
    pairs.fit_u(arrays["traces"], arrays["classes"])
    varies = arrays["traces"].std(axis=0) > 0
    assert test.get_ttest()[:, varies] == pytest.approx(arrays["t"][:, 0, varies], rel=1e-3, abs=1e-3)
    assert pairs.get_ttest()[0] == pytest.approx(arrays["t_bivariate"][0, 0, 1], rel=1e-3)

    texts = "".join(ElementTree.parse(tmp_path / "out.svg").getroot().itertext())
    for text in (name, "formal finding", "xor x6, x6, x7"):
        assert text in texts


def test_threads_do_not_change_the_result():
    one, two = (assess(PROGRAMS / "dom_and.S", traces=3000, noise=1, jobs=jobs) for jobs in (1, 2))
    assert np.array_equal(one.t, two.t)


@pytest.mark.parametrize(
    ("body", "options", "cause"),
    [
        ("beqz x5, 1f; nop; 1: nop", {}, "the control flow depends on a labelled value"),
        ("nop", {"values": {"aa": "1"}}, "no secret or public value 'aa'; did you mean 'a'?"),
        (".rept 200; nop; .endr", {"bivariate": True}, "the bivariate test takes at most 128 cycles"),
        ("nop", {"traces": 10**9, "keep_traces": True}, "the traces would take more than 2 GiB"),
        ("nop", {"traces": 3}, "traces must be from 100"),
        ("nop", {"delays": PROGRAMS / "dom_and.S"}, "malformed or truncated Liberty"),
    ],
)
def test_refusals(tmp_path, body, options, cause):
    with pytest.raises(coco.CocoError) as error:
        assess(write_source(tmp_path, f"{SHARES}{body}; ebreak"), **options)
    assert cause in str(error.value)
