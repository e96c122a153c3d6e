"""Works out by enumeration which probes of the instruction-level models leak. It imports nothing of coco."""

from collections import defaultdict
from itertools import combinations, product

import numpy as np

from emulated.lines import BUFFER

MODELS = ("value", "transition", "glitch", "glitch+transition")


def observations(lines, states):
    """Yields the decision of each step of one run, and what each model's probes see in that step."""
    words_before, replaced_before = [], []
    buses_before, memory_bus = {}, []
    for line, before, after in zip(lines, states, states[1:], strict=False):
        for step in line.steps(defaultdict(int, before.registers), after.registers):
            buses = {position: [word] for position, word in enumerate(step.operands)}
            buses["result"] = step.results
            overwrites = [(before.registers[number], after.registers[number]) for number in step.written]
            data = []
            if step.access:
                buses["address"] = [step.access.address]
                data, memory_overwrites = _moved(step.access, before.ram, after.ram)
                overwrites += memory_overwrites
            words = [word for bus in buses.values() for word in bus] + data + [new for _, new in overwrites]
            if data:
                overwrites += product(memory_bus, data)
                memory_bus = data
            replaced = [old for old, _ in overwrites]
            passing = [
                pair for name, bus in buses.items() for pair in product(buses_before.get(name, ()), bus)
            ]
            seen = {
                "value": words,
                "transition": words + overwrites + passing,
                "glitch": [tuple(words)],
                "glitch+transition": [(*words, *replaced, *words_before, *replaced_before)],
            }
            yield step.decision, seen
            words_before, replaced_before, buses_before = words, replaced, buses


def _moved(access, old_ram, new_ram):
    """Returns the words on the memory data bus, and each word of memory before and after a store."""
    offset = access.address - BUFFER.start
    starts = range(offset // 4 * 4, offset + access.size, 4)
    old_words = [old_ram[start : start + 4] for start in starts]
    if access.stored is None:
        return old_words, []
    new_words = [new_ram[start : start + 4] for start in starts]
    return [access.stored % (1 << 8 * access.size)], list(zip(old_words, new_words, strict=True))


class Enumeration:
    """An enumeration has the observations of all runs, in the order of `shape`: publics, secrets, chance."""

    def __init__(self, runs, shape):
        self._shape = shape
        self._steps = []
        self.steered_step = None  # the first one whose decision depends on a label; no later one counts
        for index, step in enumerate(zip(*runs, strict=False)):
            if len({decision for decision, _ in step}) > 1:
                self.steered_step = index
                break
            self._steps.append([seen for _, seen in step])

    def earliest_leak(self, model, order):
        """Returns the first step by whose end some set of probes has seen a leak, if there is one."""
        earlier = {}  # each way in which a probe tells the runs apart
        for index, step in enumerate(self._steps):
            for column in zip(*(seen[model] for seen in step), strict=True):
                classes = {}
                probe = np.array([classes.setdefault(value, len(classes)) for value in column])
                if probe.tobytes() in earlier:
                    continue
                others = combinations([0, *earlier.values()], order - 1)
                if self._any_leaks(np.array([_joint(probe, *rest) for rest in others])):
                    return index
                earlier[probe.tobytes()] = probe
        return None

    def _any_leaks(self, joint_observations):
        distributions = np.sort(joint_observations.reshape(-1, *self._shape))
        return (distributions != distributions[:, :, :1]).any()


def _joint(probe, *others):
    """Returns numbers that are equal for two runs just where all these probes see the same."""
    joint = probe
    for other in others:
        joint = joint * len(probe) + other
    return joint
