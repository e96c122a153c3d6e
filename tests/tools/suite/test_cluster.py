"""A suite on a real Dask cluster, whose processes all run on this machine's loopback address."""

import socket
from contextlib import suppress

import psutil
import pytest
from distributed import Client, LocalCluster

import coco
from coco.support.monitor import Monitor
from coco.tools.suite import cluster

from helpers.command_line import run_coco
from helpers.reporting import LEAKY, SECURE, program_job, write_suite


class Killer(Monitor):
    """Kills a worker while it runs a job, once a first result has arrived."""

    def __init__(self, workers):
        super().__init__()
        self.workers = workers
        self.results = []
        self.killed = None

    def tick(self, *_):
        if self.killed or not self.results:
            return
        for worker in self.workers:
            with suppress(psutil.NoSuchProcess):
                if any("coco.tools.suite.child" in child.cmdline() for child in worker.children()):
                    worker.kill()
                    self.killed = worker
                    return


@pytest.mark.usefixtures("without_job_processes")
def test_a_killed_worker_loses_no_result(tmp_path):
    kinds = [(SECURE, "secure"), (LEAKY, "leak")] * 3
    jobs = [program_job(tmp_path, f"p{number}.S", *kind) for number, kind in enumerate(kinds)]
    path = write_suite(tmp_path, *jobs)
    shape = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**shape, local_directory=str(tmp_path)) as local, Client(local) as client:
        killer = Killer([psutil.Process(worker.pid) for worker in local.workers.values()])
        address = local.scheduler_address
        outcome = coco.check(
            path, scheduler=address, cache=False, on_result=killer.results.append, monitor=killer
        )
        assert killer.killed
        assert not killer.killed.is_running()
        assert [result.outcome for result in outcome.results] == [expect for _, expect in kinds]
        assert len(killer.results) == len(kinds)

        client.wait_for_workers(1)
        assert run_coco("check", path, "--scheduler", address, "--name", "p1").returncode == 0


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
