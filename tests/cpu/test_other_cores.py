"""Cores that come from a description alone, and the self-tests that catch a wrong one."""

import subprocess

import numpy as np
import pytest
import pythondata_cpu_picorv32

import coco
from coco.cli.entry import run_command
from coco.simulation.runner import execute
from coco.support.resources import CORES, PROGRAMS

from helpers.circuits import OSU, needs_osu, needs_verilator, write
from helpers.long_cases import long, long_but_for
from helpers.running import assemble, link_firmware, write_source
from helpers.shipped import with_narrow_labels
from helpers.tiny_cores import write_tiny_core
from helpers.yosys_designs import yosys

EXAMPLES = CORES.parent / "examples" / "cores"
PICORV32 = EXAMPLES / "picorv32" / "core.toml"
EXAMPLE_NAMES = sorted(path.name for path in EXAMPLES.iterdir())
QUICK_EXAMPLES = ["ibex_latches", "ibex_writeback", "picorv32", "vexriscv"]
"""Other tests need the builds of these anyway."""
# A clock gate, a flop behind it, and a latch that is open while the clock is high.
LATCH_AND_CLOCK_GATE = """
reg is_enabled;
reg [31:0] sum, latched;
always @* if (!clk) is_enabled = retire;
wire gated = clk & is_enabled;
always @(posedge gated) sum <= sum + a;
always @* if (clk) latched = sum;
wire [31:0] extra = latched;
"""
WRONG_STAGE_AND_TRAP = """
[cpu.stages]
execute = {valid = "latched_store", pc = "dbg_insn_addr"}
[cpu.status]
trap = "0"
"""
WISHBONE = """
[cpu.bus]
protocol = "wishbone"
fetch = "mem_instr"
cyc = "wbm_cyc_o"
stb = "wbm_stb_o"
adr = "wbm_adr_o"
we = "wbm_we_o"
sel = "wbm_sel_o"
wdata = "wbm_dat_o"
ack = "wbm_ack_i"
rdata = "wbm_dat_i"
"""
AXI_PORTS = "arvalid araddr arready rvalid rready rdata"
AXI_PORTS += " awvalid awaddr awready wvalid wstrb wdata wready bvalid bready"
AXI = '[cpu.bus]\nprotocol = "axi4_lite"\nfetch = "mem_axi_arprot[2]"\n' + "".join(
    f'{port} = "mem_axi_{port}"\n' for port in AXI_PORTS.split()
)


def problems(core, ram="gates"):
    """Returns the problem of each self-test that the core fails, by the test's title.

    A memory of gates is most of a small CPU's build, so a test of the CPU's own ports takes a macro.
    """
    tests = coco.check_core(core, ram=ram, simulator="builtin")
    return {test.title: test.problem for test in tests if test.problem}


def check_command(core, simulator, ram="gates"):
    """Runs `coco cores --check`, and returns its exit code."""
    return run_command(["cores", "--check", str(core), "--simulator", simulator, "--ram", ram])


def extended(folder, text, base=PICORV32):
    """Writes a description that extends `base` by `text`, and returns its path."""
    return write(folder, "core.toml", f'format = 1\nname = "mine"\nextends = "{base}"\n{text}')


@pytest.mark.parametrize("name", long_but_for(QUICK_EXAMPLES, EXAMPLE_NAMES))
def test_an_example_passes_its_self_tests_and_gets_verdicts(name, tmp_path):
    core = EXAMPLES / name
    assert problems(core) == {}
    options = {"simulator": "builtin", "model": "value"}
    assert coco.verify(PROGRAMS / "dom_and.S", core, **options).verdict == "secure"
    # Without hardening every operand enters the multiplier, where a leak of whole words is costly.
    leaky = write(tmp_path, "leaky.S", with_narrow_labels((PROGRAMS / "isw_and_leaky.S").read_text()))
    (finding, *_) = coco.verify(leaky, core, **options).findings
    assert any("not masked yet" in instruction.source for instruction in finding.instructions)


@pytest.mark.parametrize("core", coco.shipped_cores(), ids=lambda core: core.name)
def test_a_shipped_core_passes_its_self_tests(core):
    assert problems(core.name) == {}


@needs_verilator
def test_verilator_agrees_on_a_latch_and_a_clock_gate(tmp_path, shrink_memory):
    shrink_memory()
    core = coco.load_core(write_tiny_core(tmp_path, LATCH_AND_CLOCK_GATE))
    program = assemble(tmp_path, "addi x5, x0, 3; addi x6, x5, 4; addi x7, x6, 1; xor x8, x0, x0; ebreak")
    compiled, builtin = (execute(program, core, simulator=name) for name in ("verilator", "builtin"))
    assert np.array_equal(compiled.trace.events, builtin.trace.events)
    assert (compiled.register(8), builtin.built.netlist.steps_per_cycle) == (3 + 7, 2)


@pytest.mark.long
@needs_verilator
def test_verilator_agrees_on_an_ibex_with_latches_and_clock_gates(capsys):
    assert check_command(EXAMPLES / "ibex_latches", "verilator") == 0
    assert capsys.readouterr().out.splitlines()[-1] == "All 11 self-tests passed."


@pytest.mark.parametrize(
    ("top", "bus", "clock", "reset"),
    [long("wb", WISHBONE, "wb_clk_i", "wb_rst_i=1"), ("axi", AXI, "clk", "resetn=0")],
    ids=["wishbone", "axi4_lite"],
)
def test_other_buses(tmp_path, top, bus, clock, reset):
    text = PICORV32.read_text().replace('top = "picorv32"', f'top = "picorv32_{top}"')
    for inner in ("dbg_", "launch_", "cpuregs[{"):
        text = text.replace(inner, f"picorv32_core.{inner}")
    write(tmp_path, "base/core.toml", text)
    core = extended(tmp_path, f'[cpu]\nclock = "{clock}"\nreset = "{reset}"\n{bus}', "base")
    assert problems(core, ram="macro") == {}


def synthesised(folder, source, top, kept_wires, base):
    """Maps a CPU to the OSU cells, and returns the path of a description that takes those for its RTL."""
    keep = "setattr -set keep 1 " + " ".join(f"w:{wire}" for wire in kept_wires)
    lower = f"hierarchy -top {top}; {keep}; synth -flatten; dfflibmap -liberty {OSU}; abc -liberty {OSU}"
    yosys(f'read_verilog {source}; {lower}; opt_clean; write_verilog -noattr "{folder}/gates.v"')
    return extended(folder, f'isa = "rv32i"\n[rtl]\nnetlist = "gates.v"\nliberty = ["{OSU}"]', base)


@needs_osu
def test_a_synthesised_tiny_core(tmp_path):
    base = write_tiny_core(tmp_path / "base")
    core = synthesised(tmp_path, base.parent / "rtl/cpu.v", "cpu", ["retire", "halt", "trap"], base)
    labels = "# coco: secret a = x5[0:0] ^ x6[0:0]\n# coco: output y = x8\n"
    program = write_source(tmp_path, labels + "addi x8, x0, 6; xor x7, x5, x6; ebreak")
    assert coco.run(program, core, ram="macro").outputs == {"y": "00000006"}
    assert coco.verify(program, core, ram="macro").verdict == "leak"


@pytest.mark.long
@needs_osu
def test_a_synthesised_picorv32(tmp_path):
    source = pythondata_cpu_picorv32.data_file("picorv32.v")
    kept_wires = ["dbg_insn_addr", "dbg_insn_opcode", "dbg_valid_insn", "launch_next_insn"]
    core = synthesised(tmp_path, source, "picorv32", kept_wires, PICORV32)
    assert problems(core, ram="macro") == {}
    assert coco.verify(PROGRAMS / "dom_and_leaky.S", core, ram="macro").verdict == "leak"


@pytest.mark.parametrize(
    ("base", "text", "title"),
    [
        ("ibex", "[pipeline]\nboot_offset = 0xfc", "boots and halts"),
        (
            EXAMPLES / "ibex_latches",
            '[state]\nregister = "u_regfile.u_latches.mem[32*{n}-32 +: 32]"',
            "registers are",
        ),
        (EXAMPLES / "ibex_writeback", "[pipeline]\ndrain = 0", "the last instruction finishes"),
        (PICORV32, WRONG_STAGE_AND_TRAP, "labels reach the first"),
        (PICORV32, WRONG_STAGE_AND_TRAP, "reports traps"),
    ],
    ids=range(5),
)
def test_a_wrong_description_fails_a_self_test(tmp_path, capsys, base, text, title):
    ram = "macro" if base == PICORV32 else "gates"  # The other mistakes need no build of their own.
    assert check_command(extended(tmp_path, text, base), "builtin", ram) == 2
    assert f"FAILED {title}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            '[cpu.bus]\nready = "mem_redy"',
            "'cpu.bus.ready': picorv32 has no input 'mem_redy'; did you mean 'mem_ready'?",
        ),
        ('[cpu.bus]\nready = "irq"', "'cpu.bus.ready': input 'irq' has 32 bits, not 1"),
        ("[cpu.ties]\nclk = 0", "'cpu.ties': input 'clk' is connected twice"),
        ("[cpu.ties]\npcpi_wr = 2", "'cpu.ties': 2 does not fit in input 'pcpi_wr'"),
        ('[cpu.status]\nhalt = "trapp"', "module 'picorv32' has no signal 'trapp'; did you mean 'trap'?"),
        (
            '[cpu.status]\nhalt = "trap; wire"',
            "'cpu.status.halt' must be a Verilog expression, not 'trap; wire'",
        ),
        ('[cpu.status]\nhalt = "trap[1]"', "'trap[1]' lies outside the signal's bits, [0:0]"),
        ('[cpu.status]\nhalt = "trap &&"', "'trap &&' is no Verilog expression"),
        (
            '[rtl.replace]\n"picorv.v" = "a.v"',
            "names no file of the extended core; did you mean 'picorv32.v'?",
        ),
        ("[parameters]\nbarel = true", "'parameters.barel.rtl' is missing"),
    ],
    ids=range(10),
)
def test_bad_wiring(tmp_path, text, cause):
    with pytest.raises(coco.CocoError) as error:
        coco.check_core(extended(tmp_path, text))
    assert cause in str(error.value)


def test_an_input_is_never_tied_in_silence(tmp_path):
    path = write(tmp_path, "core.toml", PICORV32.read_text().replace('"*" = 0', "irq = 0"))
    with pytest.raises(coco.CocoError, match="needs a value for pcpi_"):
        coco.check_core(path)


def test_a_circle_of_descriptions(tmp_path):
    with pytest.raises(coco.CocoError, match="goes through more than 8 descriptions"):
        coco.load_core(extended(tmp_path, "", "."))


def test_an_extension_changes_a_default(tmp_path):
    core = coco.load_core(extended(tmp_path, "[parameters]\ngate_adder = false", "ibex_secured"))
    assert core.params == {**coco.load_core("ibex_secured").params, "gate_adder": False}


def test_a_fixed_boot_address_far_from_the_code(tmp_path):
    run = execute(link_firmware(tmp_path, "li x5, 7; ebreak"), coco.load_core(PICORV32), simulator="builtin")
    assert (run.register(5), run.instructions) == (7, 1)


def test_a_fixed_boot_address_within_the_code(tmp_path):
    program = assemble(tmp_path, "nop; nop; ebreak")
    core = coco.load_core(extended(tmp_path, f"[cpu]\nboot = {program.entry + 4}"))
    with pytest.raises(coco.CocoError, match="which is in the program's code but is not its entry"):
        execute(program, core, simulator="builtin")


@needs_verilator
def test_the_adapters_pass_lint():
    common = CORES / "common"
    packages = sorted(common.glob("**/*_pkg.sv"))
    adapters = [file for file in common.glob("adapters/*") if file not in packages]
    files = packages + adapters
    flags = ["--lint-only", "-Wall", "-Wno-MULTITOP", "-y", common]
    result = subprocess.run(["verilator", *flags, *files], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
