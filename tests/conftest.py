"""In CI, a test that would be skipped fails, so that a missing tool cannot hide it.

The one exception is a case that does not apply to a core, whose reason begins with "the core has no".
"""

import os

import pytest

NOT_APPLICABLE = "the core has no "


def fail_if_skipped_in_ci(report):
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
