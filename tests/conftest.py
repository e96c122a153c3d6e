"""The fixtures that tests in any folder may use, and the rules for a run of the tests."""

import gc
import os

import pytest

import coco
from coco.cpu import load_core
from coco.simulation import memory_map
from coco.simulation.runner import execute

from helpers.kept_netlists import KeptNetlists
from helpers.running import assemble, write_source

NOT_APPLICABLE = "the core has no "
# Each of these builds cores or runs long searches.
LONG_MODULES = {
    "test_hardening.py",
    "test_instruction_set.py",
    "test_mutation.py",
    "test_other_cores.py",
    "test_repair.py",
    "test_rules.py",
    "test_simulators.py",
}


@pytest.fixture(scope="session", autouse=True)
def _kept_netlists():
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr("coco.cpu.build.lower", KeptNetlists())
        yield


@pytest.fixture
def verify_source(tmp_path):
    """Gives a function that verifies assembly text on a core, with the built-in simulator."""

    def verify(body, core, **settings):
        return coco.verify(write_source(tmp_path, body), core, simulator="builtin", **settings)

    return verify


@pytest.fixture
def execute_source(tmp_path):
    """Gives a function that runs assembly text on the built-in simulator, and returns the `Execution`."""

    def run(body, core, **settings):
        return execute(assemble(tmp_path, body), load_core(core), simulator="builtin", **settings)

    return run


@pytest.fixture
def shrink_memory(monkeypatch):
    """Gives a function after whose call a core gets no more data memory than its program needs.

    Such a core is quicker to build. That pays only for parameters that no other test uses.
    """
    return lambda: monkeypatch.setattr(memory_map, "MIN_BLOCKS", 1)


@pytest.fixture
def first_leak_suffices(monkeypatch):
    """Makes a run give up on more leaks once it has confirmed one. No verdict changes by that."""
    monkeypatch.setattr("coco.verification.methods.checker.MOST_EFFORT", 0)


def pytest_addoption(parser):
    parser.addoption(
        "--every-screen", action="store_true", help="Try the page's views on all twelve screens."
    )
    parser.addoption("--screenshots", metavar="FOLDER", help="Save a picture of each of those views there.")


def pytest_configure():
    # The workers inherit this. Each has one core, and further threads of numpy's BLAS would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Netlists and simulations make millions of small objects, and hardly any cycles of references.
    gc.set_threshold(100_000)


def pytest_collection_modifyitems(items):
    """Puts the long modules first. A worker takes whole modules, so none is then left alone at the end."""
    items.sort(key=lambda item: item.path.name not in LONG_MODULES)


def fail_if_skipped_in_ci(report):
    """Turns a skip into a failure in CI, so that a missing tool cannot hide a test.

    The one exception is a case that does not apply to a core, whose reason begins with NOT_APPLICABLE.
    """
    in_ci = os.environ.get("CI", "").lower() not in ("", "0", "false")
    if not in_ci or not report.skipped or hasattr(report, "wasxfail"):
        return
    path, line, message = report.longrepr
    reason = message.removeprefix("Skipped: ")
    if not reason.startswith(NOT_APPLICABLE):
        report.outcome = "failed"
        report.longrepr = f"{path}:{line}: CI skips no test: {reason}"


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    report = yield
    fail_if_skipped_in_ci(report)
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    report = yield
    fail_if_skipped_in_ci(report)
    return report
