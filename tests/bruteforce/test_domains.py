"""Neither domains nor stand-ins pass over a step at which enumeration finds a leak."""

import os
from random import Random

import numpy as np
import pytest

import coco

from bruteforce.judge import forgetting_always

Q = 5
SEEDS = int(os.environ.get("COCO_DOMAIN_SEEDS", "40"))
HEAD = f"""# coco: secret a = x5 + x6 mod {Q}
# coco: secret b = x7[0:0] ^ x8[0:0]
# coco: random x9 mod {Q}
# coco: random x10 mod {Q}
# coco: random x11[0:0], x12[2:0]
_start:
"""
WORDS, BITS, MASK = ["x5", "x6", "x9", "x10"], ["x7", "x8", "x11"], "x12"
OPERATIONS = {
    "add": np.add,
    "sub": np.subtract,
    "xor": np.bitwise_xor,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "mul": np.multiply,
    "sra": np.right_shift,
    "sll": np.left_shift,
}


class Enumerated:
    """This runs a program for all secrets and masks at once, and notes the first line that leaks."""

    def __init__(self):
        ranges = (Q, 2, Q, 2, Q, Q, 2, 8)
        a, b, share, bit, *masks = (axis.reshape(2 * Q, -1) for axis in np.indices(ranges, np.int32))
        shares = [share, (a - share) % Q, bit, b ^ bit]
        self.values = {f"x{number}": value for number, value in enumerate([*shares, *masks], 5)}
        self.values["x0"] = np.zeros_like(a)
        self.lines, self.first_leak = [], None

    def put(self, operation, target, left, right):
        is_constant = isinstance(right, int)
        self.lines.append(f"{operation}{'i' if is_constant else ''} {target}, {left}, {right}")
        operand = np.int32(right) if is_constant else self.values[right]
        self.values[target] = OPERATIONS[operation](self.values[left], operand)
        self._observe(self.values[target])

    def join_in_memory(self, target, low, high):
        self.lines += ["sw x0, -4(sp)", f"sh {low}, -4(sp)", f"sh {high}, -2(sp)"]
        self.values[target] = self.values[low] & 0xFFFF | self.values[high] << 16
        self._observe(self.values[target])
        self.lines.append(f"lw {target}, -4(sp)")

    def _observe(self, word):
        by_secret = np.sort(word)
        if self.first_leak is None and (by_secret != by_secret[0]).any():
            self.first_leak = len(self.lines) - 1

    def reduce(self, target):
        """Adds Q to a negative number."""
        self.put("sra", "x30", target, 31)
        self.put("and", "x30", "x30", Q)
        self.put("add", target, target, "x30")

    def add_mod_q(self, target, left, right):
        self.put("add", target, left, right)
        self.put("add", target, target, -Q)
        self.reduce(target)

    def subtract_mod_q(self, target, left, right):
        self.put("sub", target, left, right)
        self.reduce(target)

    def negate_if(self, target, word, bit):
        self.subtract_mod_q("x29", "x0", word)
        self.put("xor", "x29", "x29", word)
        self.put("sub", "x28", "x0", bit)
        self.put("and", "x29", "x29", "x28")
        self.put("xor", target, word, "x29")

    def verified(self, folder):
        path = folder / "domains.S"
        path.write_text(HEAD + "\n".join([*self.lines, "ebreak\n"]))
        return coco.verify(path, "rv32", model="value")


def random_program(random):
    """It mostly does what masked code does, and ends at its first leak."""
    run, words, bits, others = Enumerated(), ["x9", "x10", *WORDS], [*BITS], [MASK]

    def recent(registers):
        return random.choice(registers[-random.choice((1, 2, len(registers))) :])

    for number in range(13, 28):
        target, kind = f"x{number}", random.random()
        if kind < 0.3:
            random.choice((run.add_mod_q, run.subtract_mod_q))(target, recent(words), recent(bits))
        elif kind < 0.5:
            run.negate_if(target, recent(words), random.choice(bits))
        elif kind < 0.62:
            random.choice((run.add_mod_q, run.subtract_mod_q))(target, recent(words), random.choice(words))
        elif kind < 0.7:
            run.put(random.choice(("xor", "xor", "and")), target, "x11", random.choice(bits))
        elif kind < 0.76:
            run.join_in_memory(target, recent(words), recent(words + others))
        else:
            operation = random.choice(("xor", "xor", "xor", "add", "and", "or", "mul"))
            run.put(operation, target, recent(words + bits), recent(others))
        (words if kind < 0.62 else bits if kind < 0.7 else others).append(target)
        if run.first_leak is not None:
            break
    return run


def first_finding(report):
    return min((finding.cycle for finding in report.findings), default=None)


@pytest.fixture(autouse=True)
def without_advice(monkeypatch):
    monkeypatch.setattr("coco.verification.flows.program.diagnose", lambda *_: None)


def test_random_programs(tmp_path):
    verdicts, by_domains = set(), 0
    for seed in range(SEEDS):
        run = random_program(Random(seed))
        report = run.verified(tmp_path)
        assert first_finding(report) == run.first_leak, seed
        verdicts.add(report.verdict)
        by_domains += report.settled["domains"]
    assert verdicts == {"secure", "leak"}
    assert by_domains > 10 * SEEDS


def random_arithmetic(random):
    """It mostly computes on one share at a time, and ends at its first leak."""
    run, by_share = Enumerated(), (["x5"], ["x6"])
    for number in range(13, 28):
        target, own = f"x{number}", random.choice(by_share)
        others = own if random.random() < 0.7 else [MASK, "x9", *BITS, *by_share[0], *by_share[1]]
        run.put(random.choice(("add", "mul", "xor", "and")), target, own[-1], random.choice(others))
        own.append(target)
        if run.first_leak is not None:
            break
    return run


def test_stand_ins_hide_no_leak(tmp_path, monkeypatch):
    monkeypatch.setattr("coco.verification.methods.checker.domain_prover", lambda *_: None)
    verdicts = set()
    for seed in range(SEEDS):
        run = random_arithmetic(Random(seed))
        with forgetting_always():
            report = run.verified(tmp_path)
        assert first_finding(report) == run.first_leak, seed
        verdicts.add(report.verdict)
    assert verdicts == {"secure", "leak"}


def test_a_bit_that_is_added_to_a_mask_needs_no_other_step(tmp_path):
    run = Enumerated()
    run.negate_if("x13", "x9", "x8")
    run.add_mod_q("x13", "x13", "x7")
    run.negate_if("x13", "x13", "x8")
    run.add_mod_q("x13", "x13", "x8")
    run.add_mod_q("x14", "x13", "x5")
    run.subtract_mod_q("x15", "x6", "x9")
    report = run.verified(tmp_path)
    assert (run.first_leak, report.verdict) == (None, "secure")
    assert {step for step, count in report.settled.items() if count} == {"views", "domains", "sweep"}


def two_images_meet(run):
    run.add_mod_q("x13", "x9", "x7")
    run.add_mod_q("x13", "x13", "x8")
    run.put("sub", "x14", "x13", "x9")


def an_old_mask_seems_to_hide_them(run):
    """No gate reads x11 before the two images become unknown words, but a table does."""
    run.add_mod_q("x13", "x9", "x11")
    run.add_mod_q("x13", "x13", "x7")
    run.add_mod_q("x13", "x13", "x8")
    run.put("add", "x14", "x13", "x5")  # x9 escapes.
    run.put("and", "x15", MASK, 1)
    run.put("sra", "x16", MASK, 2)
    for target, image, mask in (("x17", "x13", "x15"), ("x18", "x9", "x16")):
        run.put("and", target, image, 1)
        run.put("xor", target, target, mask)
    for register in ("x18", "x11", "x15", "x16"):
        run.put("xor", "x17", "x17", register)


def a_selector_depends_on_its_mask(run):
    """The two selectors together negate x9 if it is odd, which is no permutation."""
    run.put("and", "x13", "x9", 1)
    run.join_in_memory("x13", "x13", "x10")  # x9 escapes.
    run.join_in_memory("x14", "x11", MASK)
    run.put("xor", "x14", "x14", "x13")
    run.put("and", "x14", "x14", 1)
    run.negate_if("x15", "x9", "x14")
    run.negate_if("x15", "x15", "x11")
    run.add_mod_q("x15", "x15", "x7")
    run.put("add", "x15", "x15", "x8")


def a_sum_is_not_reduced(run):
    run.put("add", "x13", "x9", "x7")
    run.put("add", "x13", "x13", "x8")


@pytest.mark.parametrize(
    "write",
    [two_images_meet, an_old_mask_seems_to_hide_them, a_selector_depends_on_its_mask, a_sum_is_not_reduced],
)
def test_each_condition_of_the_proof_is_needed(tmp_path, write):
    run = Enumerated()
    write(run)
    assert run.first_leak == len(run.lines) - 1
    assert first_finding(run.verified(tmp_path)) == run.first_leak


def test_a_condition_that_only_tables_decide_loses_no_label(tmp_path):
    """The engine takes the comparison for labelled, and so does not follow the move that brings r1."""
    path = tmp_path / "conditional.S"
    head = f"// coco: secret a = r0 + r1 mod {Q}\n// coco: random r2 mod {Q}\n_start:\n"
    path.write_text(head + f"cmp r2, #{Q}\nit lo\nmovlo r4, r1\nadd r5, r0, r4\nbkpt\n")
    assert first_finding(coco.verify(path, "thumb2", model="value")) == 2
