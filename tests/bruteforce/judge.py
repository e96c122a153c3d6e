"""Runs the verifier on a case, and holds its report against what the attacker finds."""

from unittest.mock import patch

import coco
from coco.support.monitor import SILENT
from coco.verification.flows.circuit import Circuit, circuit_subject
from coco.verification.flows.session import report_on
from coco.verification.settings import Settings

from bruteforce.case import CLOCK
from bruteforce.files import write_files
from bruteforce.program_labels import add_program_labels
from bruteforce.simulate import FUNCTIONS

_TOLERANCES = {"exact": 1e-6, "sampling": 0.05}


def forgetting_always(is_forced=True):
    """Returns a context in which the verifier re-bases views, and frees its history, in every cycle."""
    return patch.object(Settings, "forgets_always", is_forced)


def verify(case, folder, solver="ladder", **options):
    write_files(case, folder)
    if case.has_program_labels:
        return _verify_with_program_labels(case, folder, solver)
    return coco.verify_circuit(
        [folder / "design.json"],
        labels=folder / "labels.txt",
        clock=CLOCK,
        trace=folder / "trace.vcd",
        order=case.order,
        model=case.model,
        probing=case.probing,
        from_cycle=case.from_cycle,
        solver=solver,
        **options,
    ).to_dict()


def _verify_with_program_labels(case, folder, solver):
    circuit = Circuit(
        design=[folder / "design.json"],
        labels=folder / "labels.txt",
        clock=CLOCK,
        trace=folder / "trace.vcd",
        from_cycle=case.from_cycle,
    )
    subject = circuit_subject(circuit)
    add_program_labels(subject, case)
    return report_on(subject, Settings(case.order, case.model, solver), SILENT, {}).to_dict()


def verify_drawn(case, folder, solver):
    """Returns the report on a drawn case, or a stand-in where the verifier may refuse that case.

    A drawn reset may wipe a secret at once. The refusal then stands for a run without findings.
    A verifier may also refuse labels that glitch onto a reset or a clock, and an input that pulses a latch.
    """
    try:
        return verify(case, folder, solver)
    except coco.CocoError as error:
        if "which coco does not model" in str(error) or "reaches the enable" in str(error):
            return {"verdict": "refused"}
        if "the declassified value" in str(error):
            return {"verdict": "misused"}
        if "clears every share" not in str(error):
            raise
        return {"verdict": "secure", "findings": []}


def faults(attacker, report, may_be_unproven=False):
    """Yields everything that is wrong with a report, in words."""
    if report["verdict"] == "refused":
        return
    if attacker.knowledge.is_misused or report["verdict"] == "misused":
        yield from _faults_of_misuse(attacker, report)
        return
    may_be_unproven = may_be_unproven or bool(attacker.case.declassified)
    statuses, cycles = set(), []
    for finding in report["findings"]:
        probes = [(probe["net"], probe["cycle"]) for probe in finding["probes"]]
        all_exist = all(probe in attacker.most for probe in probes)
        if not all_exist or not 1 <= len(probes) <= attacker.case.order:
            yield f"bad report: no attacker can place the probes {probes}"
            continue
        statuses.add(finding["status"])
        cycles.append(max(cycle for _, cycle in probes))
        if finding["status"] != "leak":
            if not may_be_unproven:
                yield f"unproven: {probes}"
        else:
            yield from _leak_faults(attacker, probes, finding.get("witness"), _first_leak_in(report))
    if attacker.first_leak is not None and not any(cycle <= attacker.first_leak for cycle in cycles):
        yield f"missed leak: in cycle {attacker.first_leak}"
    expected = _verdict_of(statuses)
    if report["verdict"] != expected:
        yield f"bad report: the verdict is {report['verdict']}, but the findings say {expected}"


def _first_leak_in(report):
    leaks = [finding for finding in report["findings"] if finding["status"] == "leak"]
    return min(max(probe["cycle"] for probe in finding["probes"]) for finding in leaks)


def _leak_faults(attacker, probes, witness, first_leak):
    """Returns what is wrong with a finding of a leak.

    What has leaked once is still listed behind a later `declassify`, with its old witness. So a finding may
    rest on what was known in any cycle since the report's first leak.
    """
    found = []
    last = max(cycle for _, cycle in probes)
    for given in dict.fromkeys(map(attacker.knowledge.most, range(first_leak, last + 1))):
        if attacker.space.reveals_a_secret(attacker.may_see(probes), given):
            problems = _witness_faults(attacker, probes, witness, given)
            found = [f"bad witness: {problem}, for {probes}" for problem in problems]
            if not found:
                return []
    return found or [f"false leak: {probes}"]


def _faults_of_misuse(attacker, report):
    """A value that is no function of the secrets must be refused, unless a branch ends the run before it."""
    if not attacker.knowledge.is_misused:
        yield "false refusal: each declassified value is a function of the secrets"
    elif report["verdict"] != "misused" and not _has_control_finding(report):
        yield "missed misuse: a declassified value depends on a mask, or is not reduced"


def _has_control_finding(report):
    return any(finding["mechanism"] == "control" for finding in report["findings"])


def _verdict_of(statuses):
    if "leak" in statuses:
        return "leak"
    return "unproven" if statuses else "secure"


def _witness_faults(attacker, probes, witness, given):
    """Yields what is wrong with a witness: a bit that the probes do not see, or a wrong probability."""
    if not witness:
        yield "there is none"
        return
    space, seen = attacker.space, attacker.may_see(probes)
    parity = space.constant(0)
    for bit in witness["bits"]:
        try:
            table = attacker.settled(bit["net"], bit["cycle"], bit["phase"], bit["captured"])
        except (KeyError, ValueError):
            yield f"the run has no bit {bit}"
            return
        if not space.determines(seen, table):
            yield f"the probes do not see {bit}"
        parity = space.apply(FUNCTIONS["XOR"], parity, table)
    strangers = witness["public"].keys() - space.public.values()
    for values in witness["secrets"]:
        strangers |= values.keys() - {secret.name for secret in space.secrets}
    if strangers:
        yield f"it gives values to {sorted(strangers)}, which are no labels"
    for table in (*given.values, given.where):
        chances = {space.probability(table, secrets, witness["public"]) for secrets in witness["secrets"]}
        if len(chances) > 1 or (table is given.where and chances != {1}):
            yield "its secrets give different declassified values, or leave the path"
    actual = [space.probability(parity, secrets, witness["public"]) for secrets in witness["secrets"]]
    errors = [abs(true - claimed) for true, claimed in zip(actual, witness["probabilities"], strict=True)]
    if abs(actual[0] - actual[1]) < 1e-12 or max(errors) > _TOLERANCES[witness["method"]]:
        yield f"the probabilities are {actual}, and it says {witness['probabilities']}"
