"""Suites and waiver files cost in proportion to their entries."""

import tracemalloc

import pytest

import coco

JOB = '[[job]]\nprogram = "p.S"\ncore = "ibex"\nexpect = "secure"\n'
WAIVER = '[[waiver]]\nreason = "r"\nunit = "u"\nmechanism = "value"\nsecrets = "a"\n'


@pytest.mark.parametrize(("read", "entry"), [(coco.load_suite, JOB), (coco.read_waivers, WAIVER)])
def test_memory_is_linear_in_the_entries(read, entry, tmp_path):
    def peak(count):
        (tmp_path / "file.toml").write_text(entry * count)
        tracemalloc.start()
        try:
            read(tmp_path / "file.toml")
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(800) < 5 * peak(200)


def test_jobs_of_one_name_are_numbered_around_names_that_are_taken(tmp_path):
    names = ["a", "a (3)", "a", "a", "a (3)"]
    (tmp_path / "suite.toml").write_text("".join(f'{JOB}name = "{name}"\n' for name in names))
    jobs = coco.load_suite(tmp_path / "suite.toml").jobs
    assert [job.name for job in jobs] == ["a", "a (3)", "a (2)", "a (4)", "a (3) (2)"]
