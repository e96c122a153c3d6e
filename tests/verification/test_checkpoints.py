"""A proof that is stopped and resumed ends as one that was never stopped."""

import json
import zipfile

import pytest

import coco
from coco.support.resources import PROGRAMS
from coco.verification.methods import checkpoints
from coco.verification.methods.history import History

from bruteforce.judge import forgetting_always
from helpers.command_line import run_coco
from helpers.running import write_source

SHARES = "# coco: secret a = x5[3:0] ^ x6[3:0]\n# coco: random x7[3:0]\n"
MODULAR = "# coco: secret a = x5 + x6 mod 5\n# coco: random x7 mod 5\n"
IDLE = "nop; nop; nop"
CELL = "; ebreak; .data; cell: .zero 16"

# Each leak is between something from before the idle steps and something from behind them.
PROGRAMS_BY_STATE = {
    "register": SHARES + f"xor x8, x5, x7; {IDLE}; xor x8, x8, x6; {IDLE}; xor x8, x8, x7; ebreak",
    "memory": SHARES + f"la x9, cell; sw x5, 0(x9); li x5, 0; {IDLE}; sw x6, 0(x9); nop{CELL}",
    "last access": SHARES + f"la x9, cell; sw x5, 0(x9); {IDLE}; {IDLE}; sw x6, 8(x9); nop{CELL}",
    "label to come": SHARES
    + f"""# coco: random from draw
        xor x8, x5, x7; {IDLE}; call draw; xor x8, x8, a0; {IDLE}; xor x8, x8, x6; ebreak""",
    "image": MODULAR + f"add x8, x5, x7; {IDLE}; sub x8, x8, x7; {IDLE}; add x8, x8, x6; ebreak",
    "domains": MODULAR + f"mul x8, x5, x5; {IDLE}; mul x9, x6, x6; {IDLE}; add x8, x8, x7; ebreak",
}


class Interrupter(coco.Monitor):
    """This presses Ctrl-C at one of the signs of a proof that goes beyond some cycles."""

    def __init__(self, cycles, at_sign=2):
        self.cycles, self.at_sign, self.signs = cycles, at_sign, 0

    def tick(self, stage, done=0, total=None):
        if stage.startswith("Verifying") and done > self.cycles:
            self.signs += 1
        if self.signs == self.at_sign:
            self.signs += 1
            raise KeyboardInterrupt


def saved_head(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("checkpoint.json"))


def outcome(report):
    findings = [(finding.status, finding.probes, finding.witness) for finding in report.findings]
    return report.verdict, report.cycles, findings, report.notes


@pytest.fixture(autouse=True)
def _without_advice(monkeypatch):
    monkeypatch.setattr("coco.verification.flows.program.diagnose", lambda *_: None)


@pytest.mark.parametrize(
    ("state", "core", "settings", "verdict", "method"),
    [
        ("register", "rv32", {"model": "value"}, "leak", "engine"),
        ("register", "ibex_secured", {}, "leak", "engine"),
        ("memory", "rv32", {"model": "transition"}, "leak", "engine"),
        ("memory", "ibex_secured", {"ram": "macro"}, "leak", "engine"),
        ("last access", "rv32", {"model": "transition"}, "leak", "engine"),
        ("last access", "ibex_secured", {"ram": "macro", "model": "transition"}, "leak", "engine"),
        ("label to come", "rv32", {"model": "value"}, "secure", "engine"),
        ("image", "rv32", {"model": "value"}, "leak", "domains"),
        ("domains", "rv32", {"model": "value"}, "secure", "domains"),
        ("domains", "ibex_secured", {}, "secure", "engine"),
    ],
)
def test_a_run_may_be_stopped_again_and_again(tmp_path, state, core, settings, verdict, method):
    program = coco.load_program([write_source(tmp_path, PROGRAMS_BY_STATE[state])])
    unbroken = coco.verify(program, core, **settings)
    assert unbroken.verdict == verdict

    path, heads = tmp_path / "proof.checkpoint", []
    with forgetting_always():
        for cycle in range(0, unbroken.cycles, 2):
            stopped = coco.verify(program, core, checkpoint=path, monitor=Interrupter(cycle), **settings)
            if stopped.findings or not stopped.incomplete:
                break
            assert stopped.verdict == "unproven"
            heads.append((saved_head(path), path.read_bytes()))
    assert len({head["cycles"] for head, _ in heads}) >= 2
    assert heads[0][0]["method"] == method

    head, content = heads[-1]
    path.write_bytes(content)
    resumed = coco.verify(program, core, checkpoint=path, **settings)
    assert outcome(resumed) == outcome(unbroken)
    assert any(text.startswith(f"The first {head['cycles']} ") for text in resumed.assumptions)
    assert resumed.context.timeline == unbroken.context.timeline
    assert not path.exists()


LOOP = SHARES + "li x9, 3000\n1: xor x8, x5, x7; addi x9, x9, -1; bnez x9, 1b; ebreak"


@pytest.fixture
def stopped_loop(tmp_path):
    """Gives the source of a loop, and the checkpoint of its first steps."""
    source, path = write_source(tmp_path, LOOP), tmp_path / "proof.checkpoint"
    report = coco.verify(source, "rv32", checkpoint=path, monitor=Interrupter(100))
    assert any("The same command goes on from there" in note for note in report.notes)
    return source, path


def test_the_command_resumes_without_playing_the_proved_steps_again(stopped_loop):
    source, path = stopped_loop
    proved, seen = saved_head(path)["cycles"], []

    class Listener(coco.Monitor):
        def tick(self, stage, done=0, total=None):
            if stage == "Verifying":
                seen.append(done)

    content = path.read_bytes()
    assert coco.verify(source, "rv32", checkpoint=path, monitor=Listener()).verdict == "secure"
    assert min(seen) == proved > 0

    path.write_bytes(content)
    result = run_coco("verify", source, "--core", "rv32", "--checkpoint", path)
    assert (result.returncode, f"The first {proved} steps were proved" in result.stdout) == (0, True)


def test_a_stop_just_behind_the_freeing_of_history_loses_nothing(tmp_path, monkeypatch):
    free_if_due = History.free_if_due

    def free_and_interrupt(history):
        free_if_due(history)
        if history._engine.cycle > 10:
            raise KeyboardInterrupt

    monkeypatch.setattr(History, "free_if_due", free_and_interrupt)
    path = tmp_path / "proof.checkpoint"
    with forgetting_always():
        report = coco.verify(write_source(tmp_path, LOOP), "rv32", checkpoint=path)
    assert saved_head(path)["cycles"] == report.cycles > 10


@pytest.mark.parametrize(("last", "verdict"), [("nop", "secure"), ("add x8, x8, x12", "leak")])
def test_the_engine_may_be_stopped_on_its_way_to_take_over(tmp_path, last, verdict):
    """The labelled address ends the proof by domains."""
    wait = "mv x8, x5; mv x12, x6; li x9, 2000\n1: addi x9, x9, -1; bnez x9, 1b"
    look_up = "la x10, cell; add x10, x10, x6; lbu x11, 0(x10)"
    source = write_source(tmp_path, f"{MODULAR}{wait}; {look_up}; {last}{CELL}")
    path = tmp_path / "proof.checkpoint"

    coco.verify(source, "rv32", model="value", checkpoint=path, monitor=Interrupter(4000, at_sign=4))
    head = saved_head(path)
    assert (head["method"], head["cycles"] > 4000) == ("engine", True)
    assert coco.verify(source, "rv32", model="value", checkpoint=path).verdict == verdict


def test_a_run_that_is_killed_has_saved_its_proof_on_the_way(tmp_path, monkeypatch):
    class Killer(coco.Monitor):
        def tick(self, stage, done=0, total=None):
            if stage == "Verifying" and done > 100:
                raise SystemExit

    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN_SAVES", 0)
    source, path = write_source(tmp_path, LOOP), tmp_path / "proof.checkpoint"
    with pytest.raises(SystemExit):
        coco.verify(source, "rv32", checkpoint=path, monitor=Killer())
    assert saved_head(path)["cycles"] > 0


@pytest.mark.parametrize(
    ("old", "new", "core", "settings", "cause"),
    [
        ("x5, x7", "x5, x6", "rv32", {}, "another program"),
        ("random x7[3:0]", "random x7[2:0]", "rv32", {}, "other labels"),
        ("", "", "rv32", {"model": "value"}, "other options"),
        ("", "", "ibex_secured", {}, "another core"),
    ],
)
def test_the_checkpoint_of_another_run_is_refused_and_kept(stopped_loop, old, new, core, settings, cause):
    source, path = stopped_loop
    content = path.read_bytes()
    source.write_text(source.read_text().replace(old, new))
    with pytest.raises(coco.CocoError, match=f"made with {cause}; delete it"):
        coco.verify(source, core, checkpoint=path, **settings)
    assert path.read_bytes() == content


def test_a_flaw_in_the_saved_steps_is_not_passed_over(stopped_loop):
    """A resumed run assumes that those steps are proved. This edit breaks that, and keeps their number."""
    source, path = stopped_loop
    source.write_text(source.read_text().replace("x5, x7", "x5, x6"))
    with pytest.raises(coco.CocoError, match="made with another program"):
        coco.verify(source, "rv32", checkpoint=path)
    path.unlink()
    assert coco.verify(source, "rv32", checkpoint=path).verdict == "leak"


def flip_a_bit(content):
    middle = content.index(b"state.bin") + 100
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


@pytest.mark.parametrize("damage", [flip_a_bit, lambda content: content[:-50], lambda _: b"my notes\n"])
def test_any_other_file_is_refused_and_kept(stopped_loop, damage):
    source, path = stopped_loop
    content = damage(path.read_bytes())
    path.write_bytes(content)
    with pytest.raises(coco.CocoError, match="no checkpoint, or a damaged one"):
        coco.verify(source, "rv32", checkpoint=path)
    assert path.read_bytes() == content


def test_a_run_that_needs_its_history_has_no_checkpoint(tmp_path):
    path = tmp_path / "proof.checkpoint"
    with pytest.raises(coco.CocoError, match="needs order 1"):
        coco.verify(PROGRAMS / "dom_and_order2.S", "rv32", order=2, checkpoint=path)
    source = write_source(tmp_path, SHARES + "nop\n# coco: declassify x5[0:0] ^ x6[0:0]\nnop; ebreak")
    with pytest.raises(coco.CocoError, match="with `declassify`"):
        coco.verify(source, "rv32", checkpoint=path)
