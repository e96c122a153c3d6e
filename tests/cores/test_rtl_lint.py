"""Every shipped core passes Verilator's lint with all warnings on, whichever way its switches stand."""

import subprocess

import pytest

from coco.cpu import load_core, shipped_cores
from coco.cpu.build import design_of
from coco.cpu.devices import with_room_for
from coco.support.resources import CORES

from helpers.circuits import needs_verilator
from helpers.long_cases import long


@needs_verilator
@pytest.mark.parametrize(
    ("flipped", "data_blocks", "ram", "devices"),
    [
        long(False, 1, "gates", 0),
        (False, 9, "gates", 1),
        (True, 3, "gates", 0),
        long(False, 12, "macro", 0),
        (False, 12, "macro", 9),
    ],
)
@pytest.mark.parametrize("core", shipped_cores(), ids=lambda core: core.name)
def test_lint(core, flipped, data_blocks, ram, devices):
    switches = {name: value for name, value in core.params.items() if isinstance(value, bool)}
    if flipped:
        switches = {name: not value for name, value in switches.items()}
    design = design_of(with_room_for(load_core(core.path, switches, ram), devices), data_blocks)
    command = ["verilator", "--lint-only", "-Wall", "--top-module", design.top]
    command += [f"-I{folder}" for folder in design.include_dirs]
    command += [f"-D{define}" for define in design.defines]
    for parameter in core.parameters:
        if parameter.name in switches:
            command.append(f"-G{parameter.rtl_name}=1'b{switches[parameter.name]:d}")
    command += [f"-GDataBlocks={design.parameters['DataBlocks']}"]
    command += [*sorted(CORES.glob("*/*.vlt")), *design.files]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
