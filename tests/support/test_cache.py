"""The cache builds each entry once, and survives damage, moves and parallel runs."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from coco.support.cache import cached_folder, content_key, read_record, write_record
from coco.support.errors import CocoError
from coco.support.monitor import Monitor, Stopped


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("COCO_CACHE", str(tmp_path / "my cache"))
    return tmp_path / "my cache"


class Builder:
    """Fills an entry, and counts how often it was asked to."""

    calls = 0

    def __call__(self, folder):
        self.calls += 1
        (folder / "sub").mkdir()
        (folder / "sub" / "data").write_text("content")


def test_an_entry_is_built_once_for_each_key():
    build = Builder()
    first = cached_folder("things", ["a", b"b"], build)
    assert cached_folder("things", ["a", b"b"], build) == first
    assert build.calls == 1
    assert cached_folder("things", ["a", b"c"], build) != first
    assert build.calls == 2


def test_the_borders_between_parts_count():
    assert content_key(["ab", "c"]) != content_key(["a", "bc"])


@pytest.mark.parametrize(
    "damage",
    [
        lambda entry: (entry / "sub" / "data").write_text("contemt"),
        lambda entry: (entry / "sub" / "data").unlink(),
        lambda entry: (entry / ".checksums.json").write_text("{"),
        lambda entry: (entry / ".checksums.json").write_text("7"),
        lambda entry: (shutil.rmtree(entry), entry.write_text("a file")),
    ],
)
def test_a_damaged_entry_is_rebuilt(damage):
    build = Builder()
    damage(cached_folder("things", ["a"], build))
    assert (cached_folder("things", ["a"], build) / "sub" / "data").read_text() == "content"
    assert build.calls == 2


def test_a_moved_cache_still_serves(root, tmp_path, monkeypatch):
    build = Builder()
    cached_folder("things", ["a"], build)
    monkeypatch.setenv("COCO_CACHE", str(root.rename(tmp_path / "elsewhere")))
    assert cached_folder("things", ["a"], build).is_relative_to(tmp_path / "elsewhere")
    assert build.calls == 1


def test_an_unwritable_cache_is_named_and_costs_no_entry(root, caplog, monkeypatch):
    monkeypatch.setattr("coco.support.cache._spares", [])
    root.write_text("not a folder")
    build = Builder()
    for _ in range(2):
        assert (cached_folder("things", ["a"], build) / "sub" / "data").read_text() == "content"
    assert build.calls == 1
    assert caplog.messages == [
        f"{root}: cannot write the cache (Not a directory), so what this run builds is not kept"
    ]


def test_without_any_writable_folder_the_cache_is_named(root, monkeypatch):
    monkeypatch.setattr("coco.support.cache._spares", [])
    monkeypatch.setattr("tempfile.tempdir", str(root))
    root.write_text("not a folder")
    with pytest.raises(CocoError) as error:
        cached_folder("things", ["a"], Builder())
    assert (
        str(error.value)
        == f"{root}: cannot write the cache (Not a directory); set COCO_CACHE to a writable folder"
    )


def test_a_record_is_replaced_and_a_damaged_one_is_ignored(root):
    assert read_record("notes", ["a"]) is None
    write_record("notes", ["a"], ["first"])
    write_record("notes", ["a"], ["second"])
    assert read_record("notes", ["a"]) == ["second"]
    (file,) = (root / "notes").iterdir()
    file.write_text(file.read_text().replace("second", "secund"))
    assert read_record("notes", ["a"]) is None


def test_a_killed_build_leaves_nothing_that_is_used(root):
    script = """
import os, coco.support.cache
coco.support.cache.cached_folder("things", ["a"], lambda folder: ((folder / "half").touch(), os._exit(9)))
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 9
    assert list(root.rglob("half"))
    assert (cached_folder("things", ["a"], Builder()) / "sub" / "data").exists()
    assert not list(root.rglob("half"))


def test_parallel_runs_share_one_build(tmp_path):
    script = """
import sys, time, coco.support.cache
def build(folder):
    with open(sys.argv[1], "a") as log:
        log.write("built")
    time.sleep(0.5)
    (folder / "data").write_text("whole")
print((coco.support.cache.cached_folder("things", ["a"], build) / "data").read_text())
"""
    command = [sys.executable, "-c", script, tmp_path / "log"]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    assert [run.communicate()[0] for run in runs] == ["whole\n"] * 3
    assert (tmp_path / "log").read_text() == "built"


def test_waiting_for_another_build_can_be_stopped():
    class Impatient(Monitor):
        def tick(self, stage, done=0, total=None):
            raise Stopped(stage)

    def build(folder):
        with ThreadPoolExecutor(1) as other:
            other.submit(cached_folder, "things", ["a"], Builder(), Impatient()).result()

    with pytest.raises(Stopped, match="Waiting for another run's build"):
        cached_folder("things", ["a"], build)
