"""Runs Yosys on a design that has VHDL, after `coco/netlist/vhdl` has made Verilog of that."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from coco.netlist.design import Design
from coco.netlist.vhdl.gates import HIDDEN
from coco.netlist.vhdl.translation import Translation
from coco.netlist.vhdl.wrappers import INNER_PATH
from coco.netlist.yosys.front_end import Yosys
from coco.netlist.yosys.steps import Step
from coco.support.monitor import Monitor


class MixedYosys(Yosys):
    """Its flattened design has only the names that the user's sources declare."""

    def __init__(self, design: Design, origin: Path, scratch: Path, monitor: Monitor) -> None:
        def wires_of(draft: Design) -> Mapping[str, Sequence[int | str]]:
            file = scratch / "draft.json"
            Yosys(draft, origin, scratch, monitor).run(
                ["opt_clean"], ["delete", "t:*"], ["write_json", str(file)]
            )
            modules = json.loads(file.read_bytes())["modules"].values()
            return {name: wire["bits"] for module in modules for name, wire in module["netnames"].items()}

        translation = Translation(design, scratch, monitor)
        super().__init__(translation.as_verilog(wires_of), origin, scratch, monitor, with_arrays=True)
        self.assumptions += translation.assumptions

    def run(self, *steps: Step) -> None:
        super().run(["rename", "-hide", f"w:*{HIDDEN}*"], ["shorten_names", INNER_PATH], *steps)
