"""However a test is skipped for a missing tool, it fails in CI."""

import os
import shutil
import subprocess
import sys

import pytest

from helpers import PROJECT
from helpers.circuits import write

TESTS = PROJECT / "tests"
SKIPPED_TESTS = """\
import pytest

@pytest.fixture
def tool():
    pytest.skip("the tool is not installed")

def test_by_fixture(tool): pass

@pytest.mark.skipif(True, reason="needs a tool")
def test_by_mark(): pass

def test_by_call(): pytest.skip("needs a tool")

def test_by_import(): pytest.importorskip("a_missing_package")

def test_not_applicable(): pytest.skip("the core has no CSRs")

@pytest.mark.xfail
def test_known_to_fail(): assert False

def test_passing(): pass
"""


@pytest.mark.parametrize(
    ("ci", "exit_code", "summary"),
    [
        ("", 0, "1 passed, 6 skipped, 1 xfailed in"),
        ("true", 1, "2 failed, 1 passed, 1 skipped, 1 xfailed, 3 errors in"),
    ],
)
def test_skips_fail_only_in_ci(tmp_path, ci, exit_code, summary):
    shutil.copy(TESTS / "conftest.py", tmp_path)
    shutil.copytree(TESTS / "helpers", tmp_path / "helpers")
    write(tmp_path, "test_each.py", SKIPPED_TESTS)
    write(tmp_path, "test_whole.py", "import pytest\npytest.importorskip('a_missing_package')\n")
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--continue-on-collection-errors"],
        cwd=tmp_path,
        env={**os.environ, "CI": ci, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": ""},
        capture_output=True,
        text=True,
    )
    assert result.returncode == exit_code
    assert result.stdout.splitlines()[-1].startswith(summary)
    assert ("CI skips no test: needs a tool" in result.stdout) == bool(ci)
