"""`coco examples` copies the shipped files out of the package."""

from pathlib import Path

import pytest

from helpers import PROJECT
from helpers.command_line import run_coco


@pytest.fixture
def copy(tmp_path):
    result = run_coco("examples", "my copy", folder=tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    assert "coco verify 'my copy/programs/dom_and.S' --core ibex_secured" in result.stdout
    return tmp_path / "my copy"


def test_the_copy_has_the_shipped_files_and_no_litter(copy):
    names = {path.relative_to(copy) for path in copy.rglob("*") if path.is_file()}
    assert {name.parts[0] for name in names} == {"cores", "examples", "programs"}
    assert {Path("programs/dom_and.S"), Path("programs/suite.toml"), Path("cores/ibex/core.toml")} <= names
    for name in names:
        assert "__pycache__" not in name.parts
        assert (copy / name).read_bytes() == (PROJECT / name).read_bytes()


def test_a_second_run_adds_only_what_is_missing(copy):
    (copy / "programs/dom_and.S").unlink()
    assert run_coco("examples", copy).stdout.startswith("COPIED  1 of ")
    assert (copy / "programs/dom_and.S").is_file()


def test_an_edited_file_is_kept_and_nothing_is_written(copy):
    (copy / "cores/ibex/core.toml").unlink()
    (copy / "programs/dom_and.S").write_text("my edit")
    result = run_coco("examples", copy)
    assert result.returncode == 2
    assert "dom_and.S' exists; it differs from the shipped file" in result.stderr
    assert (copy / "programs/dom_and.S").read_text() == "my edit"
    assert not (copy / "cores/ibex/core.toml").exists()
