"""A call of a source of randomness gives fresh words on every core, and its own code does not run."""

import numpy as np
import pytest

from coco.cpu import load_core
from coco.simulation.program_run import ExecutionError
from coco.simulation.runner import execute
from coco.support.errors import CocoError

from helpers.circuits import needs_verilator
from helpers.running import assemble, every_core

SOURCE = """
fresh:  li a0, 77
        li s11, 1
        ret
        .size fresh, 12
"""
BUFFER = """
        .data
buffer: .fill 16, 1, 0xee
"""


def run(folder, body, core, simulator="builtin", **settings):
    return execute(assemble(folder, body), core, simulator=simulator, **settings)


def signed(word):
    return word - (word >> 31 << 32)


@every_core
def test_each_call_returns_another_word_and_changes_nothing_else(tmp_path, core):
    body = f"""li a1, 5; li t0, 6
        call fresh; mv s2, a0
        call fresh; mv s3, a0
        ebreak
        # coco: random from fresh
        {SOURCE}"""
    execution = run(tmp_path, body, core)
    assert len({execution.register(18), execution.register(19), 0, 77}) == 4
    assert [execution.register(number) for number in (11, 5, 27)] == [5, 6, 0]


@pytest.mark.parametrize(
    ("clauses", "expected"),
    [
        ("mod 5", {0, 1, 2, 3, 4}),
        ("mod 5 as i16", {-2, -1, 0, 1, 2}),
        ("mod 4 as i8", {-2, -1, 0, 1}),
    ],
)
def test_a_result_takes_every_value_of_its_type_and_no_other(tmp_path, clauses, expected):
    body = f"""li s2, 48; mv s3, sp
    1:  call fresh; addi s3, s3, -4; sw a0, 0(s3); addi s2, s2, -1; bnez s2, 1b
        ebreak
        # coco: random from fresh {clauses}
        {SOURCE}"""
    execution = run(tmp_path, body, load_core("ibex_secured"))
    words = np.frombuffer(execution.memory(execution.register(19), 4 * 48), "<i4")
    assert set(words.tolist()) == expected


def test_a_64_bit_result_fills_two_registers(tmp_path):
    body = f"call fresh; ebreak\n# coco: random from fresh as u64\n{SOURCE}"
    execution = run(tmp_path, body, load_core("ibex_secured"))
    assert execution.register(10) != execution.register(11) > 0xFFFF


FILLS = f"""la s2, buffer; li t0, -1; sw t0, 4(s2)
        addi a0, s2, 3; li a1, 9; call fresh
        lw s3, 4(s2)
        ebreak
        # coco: random from fresh(a0, a1) RETURNS
        {SOURCE}{BUFFER}"""


@every_core
def test_a_buffer_is_filled_behind_earlier_stores_and_before_later_loads(tmp_path, core):
    execution = run(tmp_path, FILLS.replace("RETURNS", ""), core)
    data = execution.memory(execution.register(18), 16)
    assert data[:3] + data[12:] == b"\xee" * 7
    assert len(set(data[3:12])) > 5
    assert execution.register(19).to_bytes(4, "little") == data[4:8] != b"\xff" * 4


@pytest.mark.parametrize(("clause", "status"), [("", 0), ("returns 1", 1), ("returns a1", 9)])
def test_a_call_with_a_buffer_returns_the_stated_status(tmp_path, clause, status):
    assert run(tmp_path, FILLS.replace("RETURNS", clause), load_core("ibex_secured")).register(10) == status


def test_a_function_that_leaves_a0_alone_still_does(tmp_path):
    body = FILLS.replace("RETURNS", "").replace("li a0, 77", "nop")
    execution = run(tmp_path, body, load_core("ibex_secured"))
    assert execution.register(10) == execution.register(18) + 3


@needs_verilator
def test_both_simulators_draw_the_same_words(tmp_path):
    core = load_core("ibex_secured")
    builtin, verilated = (
        run(tmp_path, FILLS.replace("RETURNS", ""), core, name) for name in ("builtin", "verilator")
    )
    assert np.array_equal(builtin.trace.events, verilated.trace.events)


def test_a_buffer_outside_memory_is_refused(tmp_path):
    body = f"li a0, 0x70000000; call fresh; ebreak\n# coco: random from fresh(a0, 4)\n{SOURCE}"
    with pytest.raises(ExecutionError, match=r"random from fresh.*0x70000000, outside the program's memory"):
        run(tmp_path, body, load_core("ibex_secured"))


def test_a_buffer_must_hold_whole_words(tmp_path):
    with pytest.raises(CocoError, match="asks for 9 bytes, which is no whole number of its words"):
        run(tmp_path, FILLS.replace("RETURNS", "mod 3329 as u16"), load_core("ibex_secured"))


@pytest.mark.parametrize(
    ("annotation", "cause"),
    [
        ("random from fresh(a0)", r"expected \(POINTER, LENGTH\)"),
        ("random from fresh(out, length)", "argument registers a0 to a7"),
        ("random from fresh(a0, a0)", "a register of its own"),
        ("random from fresh(a0, a1) mod 7", "needs their type"),
        ("random from fresh mod 300 as u8", "the modulus 300 does not fit"),
        ("random from fresh returns 1", "unexpected 'returns 1'"),
        ("random from buffer", "not in the program's code"),
        ("random from _start", "the program's entry"),
        ("random from fresh\n# coco: random from fresh as u8", "already a source of randomness"),
    ],
)
def test_a_source_that_makes_no_sense_is_refused(tmp_path, annotation, cause):
    with pytest.raises(CocoError, match=cause):
        assemble(tmp_path, f"call fresh; ebreak\n# coco: {annotation}\n{SOURCE}{BUFFER}")
