"""Every shipped core computes what RISC-V says: by the official tests, and by comparison with Unicorn."""

from functools import cache
from pathlib import Path

import pytest
import pythondata_cpu_ibex
from unicorn.riscv_const import UC_RISCV_REG_X0

from coco.program.loading.load import load_program
from coco.program.model import BuildOptions
from coco.simulation.program_run import ExecutionError
from coco.simulation.runner import execute

from helpers import FIXTURES
from helpers.emulation import run_on_unicorn
from helpers.random_programs import BUFFER_BYTES, random_program
from helpers.running import assemble, every_core, has_compressed

ISA_TESTS = Path(pythondata_cpu_ibex.data_location) / "vendor" / "riscv-tests" / "isa"
INCLUDES = [FIXTURES / "riscv_env", ISA_TESTS / "macros" / "scalar"]
OFFICIAL = sorted(f"{path.parent.name}/{path.name}" for path in ISA_TESTS.glob("rv32u[im]/*.S"))
SELF_MODIFYING = "rv32ui/fence_i.S"


@cache
def official_test(name):
    return load_program([ISA_TESTS / name], BuildOptions(include_dirs=INCLUDES))


def test_the_dependency_ships_the_official_tests():
    assert len(OFFICIAL) == 47


@every_core
@pytest.mark.parametrize("name", [name for name in OFFICIAL if name != SELF_MODIFYING])
def test_official(core, name):
    execution = execute(official_test(name), core, simulator="builtin")
    assert execution.register(10) == 1, f"case {execution.register(3)} failed"


@every_core
def test_fence_i_is_refused(core):
    with pytest.raises(ExecutionError, match=r"outside the program's code|overwrote this instruction"):
        execute(official_test(SELF_MODIFYING), core, simulator="builtin")


@every_core
@pytest.mark.parametrize("seed", range(8))
def test_agrees_with_unicorn(core, seed, tmp_path):
    program = assemble(tmp_path, random_program(seed, compressed=has_compressed(core) and seed % 2))
    reference, executed = run_on_unicorn(program)
    execution = execute(program, core, simulator="builtin")
    buffer = program.symbols["buffer"].address
    assert execution.retired.tolist() == executed
    assert [execution.register(number) for number in range(32)] == [
        reference.reg_read(UC_RISCV_REG_X0 + number) for number in range(32)
    ]
    assert execution.memory(buffer, BUFFER_BYTES) == reference.mem_read(buffer, BUFFER_BYTES)
