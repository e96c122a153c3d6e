"""A suite on a real Dask cluster, whose processes all run on this machine's loopback address."""

import socket
from contextlib import suppress

import psutil
import pytest
from distributed import Client, LocalCluster

import coco
from coco.support.monitor import Monitor
from coco.tools.suite import cluster

from helpers.reporting import LEAKY, SECURE, command, program_job, write_suite


class Killer(Monitor):
    """Kills a worker while it runs a job, once a first result has arrived."""

    def __init__(self, workers):
        super().__init__()
        self.workers, self.results, self.killed = workers, [], None

    def tick(self, *_):
        for worker in self.workers if self.results and not self.killed else ():
            with suppress(psutil.NoSuchProcess):
                if any("coco.tools.suite.child" in it.cmdline() for it in worker.children()):
                    worker.kill()
                    self.killed = worker
                    return


def test_a_killed_worker_loses_no_result(tmp_path):
    kinds = [(SECURE, "secure"), (LEAKY, "leak")] * 4
    path = write_suite(tmp_path, *(program_job(tmp_path, f"p{n}.S", *kind) for n, kind in enumerate(kinds)))
    shape = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**shape, local_directory=str(tmp_path)) as local, Client(local) as client:
        killer = Killer([psutil.Process(it.pid) for it in local.workers.values()])
        address = local.scheduler_address
        outcome = coco.check(
            path, scheduler=address, cache=False, on_result=killer.results.append, monitor=killer
        )
        assert killer.killed
        assert not killer.killed.is_running()
        assert [it.outcome for it in outcome.results] == [expect for _, expect in kinds]
        assert len(killer.results) == len(kinds)

        client.wait_for_workers(1)
        assert command("check", path, "--scheduler", address, "--name", "p1").returncode == 0


def test_a_worker_refuses_other_inputs_than_ours(tmp_path):
    (job,) = coco.load_suite(write_suite(tmp_path, program_job(tmp_path, "p.S", SECURE))).jobs
    ours = cluster.run_on_worker(cluster.Task(job, str(tmp_path), only_digest=True)).digest
    (tmp_path / "p.S").write_text(LEAKY)
    assert "other inputs" in cluster.run_on_worker(cluster.Task(job, str(tmp_path), digest=ours)).error


def test_a_scheduler_that_does_not_answer_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)
    path = write_suite(tmp_path, program_job(tmp_path, "p.S", SECURE))
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        with pytest.raises(coco.CocoError, match="cannot reach the Dask scheduler"):
            coco.check(path, scheduler=f"tcp://127.0.0.1:{held.getsockname()[1]}")
