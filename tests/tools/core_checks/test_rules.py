"""The measured rules of each core, against what its RTL implies."""

from functools import cache

import pytest

import coco
from coco.tools.core_checks.rule_model import Clearing, Distance
from coco.tools.core_checks.rule_wording import describe

from helpers.reporting import command

FREE = Distance(0, ())


@cache
def rules_of(core):
    return coco.measure_rules(core, simulator="builtin", timeout=600)


def cores(*arguments):
    return command("cores", *arguments)


def unwrapped(text):
    return " ".join(text.split())


def test_swerv_needs_its_whole_pipeline_between_two_shares():
    # An instruction is visible in decode, five more stages and one transition, in two pipes.
    rules, network = rules_of("swerv_secured"), ("forwarding network",)
    assert rules.alu == (Distance(2 * 6 + 1, network), Distance(2 * 6, network))
    # Two cycles of two instructions are decoded before a branch is resolved.
    assert rules.branch == Distance(2 * 2, network)


def test_swerv_keeps_data_in_its_buffers():
    # The eighth dummy overwrites the share's entry, and a ninth keeps that transition from the next share.
    rules = rules_of("swerv_secured")
    assert rules.loads == Clearing(Distance(None, ("bus buffer",)), dummies=9, fenced=True)
    assert rules.stores == Clearing(Distance(None, ("store pipeline", "bus buffer")), dummies=9, fenced=True)


def test_swerv_rules_in_words():
    text = unwrapped(describe(rules_of("swerv_secured")))
    assert "Put 13 unrelated instructions, or there is a leak in the forwarding network." in text
    assert "In one of the two issue alignments, 12 will do." in text
    assert "Put a fence, 1 unrelated load for each buffer entry that was used, and a fence; or 9" in text
    assert text.endswith("verify the program.")


def test_secured_ibex_needs_one_instruction_and_has_no_buffers():
    # An access touches its data in its second cycle only, and a squashed instruction reads nothing.
    rules = rules_of("ibex_secured")
    assert rules.alu == (Distance(1, ("register file",)),) * 2
    assert (rules.branch, rules.loads, rules.stores) == (FREE, Clearing(FREE), Clearing(FREE))


def test_a_forwarding_port_of_the_ise_core_shows_an_older_result():
    # When it opens, it shows the result ahead of the forwarded one, beside its own last operand.
    rules = rules_of("ise_core")
    assert rules.alu == (Distance(3, ("forwarding network",)),) * 2
    assert rules.loads == Clearing(Distance(1, ("data memory",)))


def test_nothing_helps_against_the_multiplexers_of_plain_ibex():
    rules = rules_of("ibex")
    for distance in (*rules.alu, rules.branch, rules.stores.nops):
        assert distance.count is None
        assert "register file" in distance.units
    assert "data memory" in rules.loads.nops.units
    for clearing in (rules.loads, rules.stores):
        assert (clearing.nops.count, clearing.dummies, clearing.fenced) == (None, None, False)
    text = unwrapped(describe(rules))
    assert "ALU Nothing helps, up to 32 unrelated instructions: there is a leak in the register file" in text
    assert "loads Nothing helps, up to 32 nops or 16 unrelated loads, nor do fences" in text


def test_the_command_passes_parameters_on():
    result = cores("--rules", "ibex_secured", "--param", "gate_reads=0", "--simulator", "builtin")
    assert (result.returncode, result.stderr) == (0, "")
    assert "ALU Nothing helps" in unwrapped(result.stdout)
    assert "ALU Nothing helps" not in unwrapped(describe(rules_of("ibex_secured")))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--rules", "ibex_secure"], "unknown core 'ibex_secure'"),
        (["--rules", "ibex", "--param", "gate_reads=0"], "core ibex has no parameter 'gate_reads'"),
        (["--param", "gate_reads=0"], "--param, --simulator and --timeout need --rules CORE"),
        (["--rules", "ibex", "--timeout", "1e-9"], "a probe has no verdict"),
    ],
)
def test_no_rules_are_printed_without_a_measurement(arguments, message):
    result = cores(*arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
