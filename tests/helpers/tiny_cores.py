"""A CPU with four instructions, to which a test adds logic of its own."""

import coco

from helpers import FIXTURES
from helpers.circuits import write

TINY = FIXTURES / "tiny_core"
REFRESH = "# coco: secret a = x5 ^ x6\n# coco: random x7\n_start: xor x5, x5, x7\nxor x6, x6, x7\nebreak\n"
HARMLESS = "wire [31:0] extra = 0;\n"
UNMASKING = "wire [31:0] extra = regs[6];\n"


def write_tiny_core(folder, logic=HARMLESS, ports="", description="", suffix=".v"):
    """Writes the core and a program for it, and returns the path of the core.toml.

    `logic` must drive the wire `extra`, which goes into each XOR. `description` ends the core.toml.
    """
    rtl = (TINY / "cpu.v").read_text().replace("/* LOGIC */", logic).replace("/* PORTS */", ports)
    write(folder, f"rtl/cpu{suffix}", rtl)
    write(folder, "refresh.S", REFRESH)
    text = (TINY / "core.toml").read_text().replace("cpu.v", f"cpu{suffix}")
    return write(folder, "core.toml", text + description)


def verify_refresh(core, simulator="builtin"):
    return coco.verify(core.parent / "refresh.S", core, model="value", simulator=simulator)
