"""Simulated power on the instruction-level models."""

import numpy as np
import pytest

import coco

from helpers.models import write_program

SHARES = "secret a = r0 ^ r1"


def assess(folder, labels, code, **test):
    return coco.assess(
        write_program(folder, "thumb2", labels, code), "thumb2", coco.TvlaOptions(traces=2048, **test)
    )


@pytest.mark.parametrize(
    ("code", "unit", "step"),
    [
        ("mov r2, r0; mov r3, r1", "operand bus 1", 1),
        ("mov r2, r0; nop; mov r2, r1", "registers", 2),
        ("str r0, [sp, #-4]; nop; str r1, [sp, #-8]", "memory data bus", 2),
        ("str r0, [sp, #-4]; ldr r2, [sp, #-8]; str r1, [sp, #-4]", "memory", 2),
    ],
)
def test_a_leak_shows_in_its_unit_and_step(tmp_path, code, unit, step):
    result = assess(tmp_path, SHARES, code)
    assert result.leaks
    assert result.formal_cycles() == [step]
    assert np.abs(result.t[0, result.channels.index(unit)]).argmax() == step


def test_a_refresh_from_any_source_shows_nothing(tmp_path):
    labels = "secret a = r4 ^ r5; random from fresh mod 65537"
    code = "ldr r3, =coco_rng; ldr r2, [r3]; eor r4, r4, r2; bl fresh; eor r4, r4, r0; nop; eor r4, r4, r5"
    result = assess(tmp_path, labels, code, power="weight")
    assert (result.leaks, result.report.verdict) == (False, "secure")
    assert assess(tmp_path, labels, code.replace("eor r4, r4, r2", "nop"), power="weight").leaks


def test_delays_need_gates(tmp_path):
    with pytest.raises(coco.CocoError, match="--delays needs gates"):
        assess(tmp_path, SHARES, "nop", delays="cells.lib")
