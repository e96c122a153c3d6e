"""Repairs a program, and checks the result with the verifier and with Unicorn."""

import re

import coco
from coco.cpu import load_processor
from coco.program.loading.load import load_program
from coco.simulation.values import draw_places
from coco.tools.repair.listing.line import Line

from helpers.circuits import write
from helpers.emulation import emulated

KERNEL = """\
#include <stdint.h>
uint32_t in[2][4], out[2][4], masks[4];
// coco: secret x = in[16] ^ in+16[16]
// coco: random masks
// coco: output y = out[16] ^ out+16[16]
static __attribute__((noinline)) void refresh(uint32_t *to, const uint32_t *from, const uint32_t *mask) {
    to[0] = from[0] ^ *mask;
    to[4] = from[4] ^ *mask;
}
void kernel(int count) {
    for (int i = 0; i < count; i++)
        refresh(&out[0][i], &in[0][i], &masks[i]);
}
"""


def repaired(folder, source, core="ibex_secured", options=coco.BuildOptions(), **question):  # noqa: B008
    """Returns the repair of a text or a file, after a proof and a comparison that do not rely on `fix`."""
    path = write(folder, "input.S", source) if isinstance(source, str) else source
    question = {"simulator": "builtin", **question}
    repair = coco.fix(path, core, options=options, **question)

    same_call = coco.BuildOptions(entry=options.entry, args=options.args)
    architecture = load_processor(core).architecture
    old = load_program([path], options, architecture=architecture)
    new = load_program([write(folder, "output.S", repair.text)], same_call, architecture=architecture)
    assert coco.verify(old, core, **question).verdict == "leak"
    assert coco.verify(new, core, **question).verdict == "secure"
    assert_same_outputs(old, new)
    return repair


def assert_same_outputs(old, new):
    for seed in range(3):
        values = {place.text: value for place, value in draw_places(old, {}, seed).items()}
        expected = emulated(old, values)
        assert expected != []
        assert emulated(new, values) == expected


def miswrite_repairs(monkeypatch, old, new):
    """Plants a fault in `fix`: it writes `new` for `old` in each line."""
    right_text = Line.text

    def wrong_text(line, numbered):
        return right_text(line, numbered).replace(old, new)

    monkeypatch.setattr(Line, "text", wrong_text)


def instructions(repair):
    """Returns the instructions of a repair, without comments and with single spaces."""
    found = []
    for line in repair.text.splitlines():
        code = re.split(r"# |@ ", line)[0]
        statement = " ".join(code.split())
        if re.match(r"[a-z][a-z0-9]*(\.w)?( |$)", statement):
            found.append(statement)
    return found
