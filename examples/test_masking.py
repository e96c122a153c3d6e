"""Guards a masked kernel from pytest: `pytest examples`."""

from pathlib import Path

import pytest

import coco

HERE = Path(__file__).parent
SUITE = coco.load_suite(HERE / "suite.toml")


def test_the_refresh_keeps_the_value():
    result = coco.run(HERE / "refresh.S", "ibex_secured", values={"a": "deadbeef"})
    assert result.outputs["y"] == "deadbeef"


def test_the_refresh_is_secure(tmp_path):
    report = coco.verify(HERE / "refresh.S", "ibex_secured")
    page = tmp_path / "report.html"
    coco.write_html(report, page)
    assert report.verdict == "secure", f"{coco.to_text(report)}\nSee {page}."


@pytest.mark.parametrize("job", SUITE.jobs, ids=lambda job: job.name)
def test_a_job_of_the_suite(job):
    (result,) = coco.check(coco.Suite(SUITE.path, (job,))).results
    assert result.status == "passed", result.problem
