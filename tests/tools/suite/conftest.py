from contextlib import chdir

import pytest

from coco.tools.suite import checking, child, cluster


def run_in_this_process(tasks, processes, deliver, tick):
    for task in tasks:
        with chdir(task.folder):  # The job enters this folder too, but would not leave it.
            reply = child.answer(task)
        deliver(task, reply)
        tick()


@pytest.fixture
def without_job_processes(monkeypatch):
    """Does this machine's tasks in the test's own process. Starting one takes longer than a small job."""
    monkeypatch.setattr(checking, "run_locally", run_in_this_process)
    monkeypatch.setattr(cluster, "run_locally", run_in_this_process)
