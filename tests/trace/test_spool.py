"""A trace in a file gives what the same trace gives in memory."""

import errno
import os
import resource
from dataclasses import replace

import numpy as np
import pytest

import coco
from coco.support.errors import CocoError
from coco.trace import spool
from coco.trace.faults import compare_with_kernel
from coco.trace.model import NET_SHIFT

from helpers.circuits import needs_verilator
from helpers.running import write_source

LATE_LEAK = """# coco: secret a = x5 ^ x6
    li x9, 600
1:  addi x9, x9, -1; xor x8, x5, x9; sw x9, -4(sp); bnez x9, 1b
    xor x5, x5, x6; ebreak"""


@pytest.fixture
def spool_everything(monkeypatch):
    """Gives a function after whose call even a short trace goes to a file, and is read in small chunks."""

    def start():
        monkeypatch.setattr(spool, "BYTES_IN_MEMORY", 0)
        monkeypatch.setattr(spool, "CHUNK_EVENTS", 1000)

    return start


def test_each_slice_of_a_spool_is_read_from_its_own_place(spool_everything):
    spool_everything()
    numbers, gathered = np.arange(5000, dtype=np.uint32), spool.Spool()
    for part in np.split(numbers, [0, 7, 3000]):
        gathered.append(part)
    events = gathered.events()
    del gathered
    for part in (slice(None), slice(1234, 4321), slice(None, None, -1), slice(5, None, 2)):
        chunks = [chunk for _, chunk in spool.in_chunks(events[part])]
        assert np.array_equal(np.concatenate(chunks), numbers[part])
    assert spool.location_of(events[10:]).byte == 40
    assert spool.location_of(events.copy()) is None


def test_the_file_is_closed_with_its_last_array(spool_everything):
    spool_everything()
    gathered = spool.Spool()
    gathered.append(np.ones(10, np.uint32))
    events = gathered.events()
    descriptor = spool.location_of(events).descriptor
    assert os.fstat(descriptor).st_nlink == 0
    del gathered, events
    with pytest.raises(OSError, match=os.strerror(errno.EBADF)):
        os.fstat(descriptor)


@pytest.mark.parametrize("simulator", ["builtin", pytest.param("verilator", marks=needs_verilator)])
def test_a_late_leak_is_reported_alike(simulator, tmp_path, monkeypatch, spool_everything):
    """The explanation rewinds the run, across the kernel's windows."""
    program = write_source(tmp_path, LATE_LEAK)
    monkeypatch.setattr(spool, "BYTES_IN_MEMORY", 1 << 30)
    in_memory = coco.verify(program, "ibex_secured", simulator=simulator)
    spool_everything()
    spooled = coco.verify(program, "ibex_secured", simulator=simulator)
    assert spooled.findings[0].cycle > 2400
    assert replace(spooled, seconds={}) == replace(in_memory, seconds={})


def test_a_spooled_run_is_read_in_full(execute_source, spool_everything):
    spool_everything()
    execution = execute_source(LATE_LEAK, "ibex_secured")
    netlist, trace = execution.built.netlist, execution.trace
    assert spool.location_of(trace.events) is not None
    assert execution.register(9) == 0
    lowest_bit = execution.built.register_nets(9)[0]
    steps, events = trace.changes_of([lowest_bit])
    assert events.tolist() == [lowest_bit << NET_SHIFT | turn % 2 for turn in range(601)]

    compare_with_kernel(netlist, trace)
    corrupted = spool.Spool()
    last_change = np.flatnonzero(trace.events == events[-1])[-1]
    corrupted.append(trace.events ^ (np.arange(len(trace.events)) == last_change))
    with pytest.raises(CocoError, match=f"disagree on flop .* in cycle {steps[-1]} "):
        compare_with_kernel(netlist, replace(trace, events=corrupted.events()))


def test_a_full_disk_is_named(execute_source, spool_everything):
    execute_source("ebreak", "ibex_secured")  # This builds the core while there is room.
    spool_everything()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
    try:
        with pytest.raises(CocoError, match=r"cannot write the run's trace .*; set TMPDIR"):
            execute_source(LATE_LEAK, "ibex_secured")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_the_simulated_power_is_the_same(tmp_path, monkeypatch, spool_everything):
    program = write_source(tmp_path, LATE_LEAK.replace("600", "200"))
    test = coco.TvlaOptions(traces=600, keep_traces=True)

    def last_cycles():
        return coco.assess(program, "ibex_secured", test, from_cycle=900, simulator="builtin").traces

    monkeypatch.setattr(spool, "BYTES_IN_MEMORY", 1 << 30)
    in_memory = last_cycles()
    spool_everything()
    assert in_memory.any()
    assert np.array_equal(last_cycles(), in_memory)
