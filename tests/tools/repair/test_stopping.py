"""A repair shows how far it has come, and a stop leaves a proved version or nothing."""

import pytest

import coco
from coco.support.resources import PROGRAMS

from helpers.circuits import write

PROGRAM, PLAIN = PROGRAMS / "swerv" / "dom_and.S", coco.BuildOptions(defines=["PLAIN"])


class StopsAt(coco.Monitor):
    """This monitor raises once, at the first stage that starts with some words."""

    def __init__(self, words, stop=KeyboardInterrupt):
        self.words, self.stop, self.stages = words, stop, []

    def tick(self, stage, done=0, total=None):
        self.stages.append(stage)
        if self.words and stage.startswith(self.words):
            self.words = None
            raise self.stop


def fix(monitor):
    return coco.fix(PROGRAM, "swerv_secured", options=PLAIN, simulator="builtin", monitor=monitor)


def test_progress_shows_the_causes_left_and_the_cycles_so_far():
    monitor = StopsAt(None)
    repair = fix(monitor)
    assert "Planning: 5 causes left, 12 cycles so far" in monitor.stages
    assert f"Trimming: 0 causes left, {repair.cycles} cycles so far" in monitor.stages


@pytest.mark.parametrize("stop", [KeyboardInterrupt(), coco.Stopped("the time is up")])
def test_a_stop_while_trimming_leaves_the_best_proved_version(tmp_path, stop):
    repair = fix(StopsAt("Trimming", stop))
    assert repair.notes[0].startswith("The search ended early, since the ")
    assert coco.verify(write(tmp_path, "fixed.S", repair.text), "swerv_secured").verdict == "secure"


@pytest.mark.parametrize("stage", ["Running", "Verifying", "Planning", "Verifying: 5 causes"])
def test_a_stop_before_any_proof_leaves_nothing(stage):
    with pytest.raises(
        coco.Unrepairable, match="the run was interrupted before a repair was found"
    ) as raised:
        fix(StopsAt(stage))
    assert raised.value.exit_code == 3
