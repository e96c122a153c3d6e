"""The adapters for AXI4 and AHB-Lite, and memory that is 64 bits wide."""

from random import Random

import pytest

import coco
from coco import _kernel
from coco.cpu import build_core
from coco.netlist.design import Design
from coco.netlist.yosys.lower import lower
from coco.simulation import memory_map
from coco.simulation.runner import execute
from coco.support.resources import CORES

from helpers.running import assemble
from helpers.tiny_cores import HARMLESS, write_tiny_core

ADAPTERS = CORES / "common" / "adapters"
FIXED, INCREMENT, WRAP = range(3)
REQUEST_FIELDS = {"late_wdata": 64, "wdata": 64, "addr": 32, "bytes": 8, "write": 1, "fetch": 1, "valid": 1}


class Adapter:
    """An adapter of 64 bits runs on its own, with a dictionary of bytes for its memory."""

    def __init__(self, *modules):
        files = tuple(ADAPTERS / f"coco_{name}.sv" for name in ("bus_pkg", *modules))
        netlist = lower(Design(files[-1].stem, "clk_i", files, parameters={"Width": 64}), files[-1]).netlist
        inputs = {name: netlist.signals[name].nets for name in netlist.inputs if name != "clk_i"}
        outputs = {name: netlist.signals[name].nets for name in netlist.outputs}
        self.inputs, self.outputs = (
            {name: len(nets) for name, nets in ports.items()} for ports in (inputs, outputs)
        )
        self.machine = _kernel.Machine(
            netlist.compiled, *(list(sum(ports.values(), ())) for ports in (inputs, outputs))
        )
        self.memory = {}
        self.request = dict.fromkeys(REQUEST_FIELDS, 0)

    def cycle(self, **given):
        """Applies the inputs for one cycle, and returns the outputs."""
        earlier = self.request
        base = earlier["addr"] // 8 * 8
        shown = bytes(self.memory.get(base + lane, 0) for lane in range(8)) if earlier["valid"] else b""
        given |= {"response": int.from_bytes(shown, "little")}
        values = {f"{name}_i": value for name, value in given.items()} | {"rst_ni": 1}
        outputs = unpacked(
            int.from_bytes(self.machine.cycle(packed(values, self.inputs)), "little"), self.outputs
        )
        self.request = unpacked(outputs["request_o"], REQUEST_FIELDS)
        if earlier["valid"] and earlier["write"]:
            store(self.memory, base, earlier["bytes"], earlier["wdata"] | self.request["late_wdata"])
        return {name.removesuffix("_o"): value for name, value in outputs.items()}


def packed(values, widths):
    vector = 0
    for name, width in reversed(widths.items()):
        vector = vector << width | values.get(name, 0)
    return vector.to_bytes((sum(widths.values()) + 7) // 8, "little")


def unpacked(vector, widths):
    values = {}
    for name, width in widths.items():
        vector, values[name] = divmod(vector, 2**width)
    return values


def store(memory, address, strobes, word):
    for lane, byte in enumerate(word.to_bytes(8, "little")):
        if strobes >> lane & 1:
            memory[address // 8 * 8 + lane] = byte


def load(memory, address):
    return int.from_bytes([memory.get(address // 8 * 8 + lane, 0) for lane in range(8)], "little")


def random_burst(random, region):
    """Returns what an address channel says, and the address of each beat."""
    kind, size = random.randrange(3), random.randrange(4)
    beats = random.choice([2, 4, 8, 16]) if kind == WRAP else random.randint(1, 9)
    step, start = 2**size, region + random.randrange(256)
    aligned = start // step * step
    if kind == FIXED:
        addresses = [start] * beats
    elif kind == INCREMENT:
        addresses = [start, *(aligned + step * beat for beat in range(1, beats))]
    else:
        span = step * beats
        addresses = [start // span * span + (aligned + step * beat) % span for beat in range(beats)]
    channel = {
        "addr": addresses[0],
        "len": beats - 1,
        "size": size,
        "burst": kind,
        "id": random.randrange(16),
    }
    return channel, addresses


def offered(prefix, queue):
    """Returns the inputs of a channel that offers the first entry of its queue."""
    if not queue:
        return {}
    return {f"{prefix}valid": 1} | {prefix + name: value for name, value in queue[0].items()}


def test_axi4_serves_random_bursts_to_a_master_that_stalls():
    random, adapter = Random(0), Adapter("axi4_burst", "axi4")
    adapter.memory = {0x5000 + offset: random.randrange(256) for offset in range(512)}
    expected_memory, expected_reads, expected_writes = dict(adapter.memory), [], []
    queues = {"ar": [], "aw": [], "w": []}
    for _ in range(40):
        channel, addresses = random_burst(random, 0x5000)
        queues["ar"].append(channel)
        for beat, address in enumerate(addresses):
            expected_reads.append((channel["id"], load(adapter.memory, address), beat == channel["len"]))
        channel, addresses = random_burst(random, 0x9000)
        queues["aw"].append(channel)
        expected_writes.append(channel["id"])
        for address in addresses:
            queues["w"].append({"strb": random.getrandbits(8), "data": random.getrandbits(64)})
            store(expected_memory, address, *queues["w"][-1].values())

    reads, writes, waiting = [], [], set()
    for _ in range(1500):
        waiting |= {prefix for prefix in queues if queues[prefix] and random.getrandbits(1)}
        given = {"rready": random.getrandbits(1), "bready": random.getrandbits(1)}
        for prefix in waiting:
            given |= offered(prefix, queues[prefix])
        answers = adapter.cycle(**given)
        for prefix in [prefix for prefix in waiting if answers[f"{prefix}ready"]]:
            waiting.remove(prefix)
            queues[prefix].pop(0)
        if answers["rvalid"] and given["rready"]:
            reads.append((answers["rid"], answers["rdata"], answers["rlast"]))
        if answers["bvalid"] and given["bready"]:
            writes.append(answers["bid"])
    assert (reads, writes, adapter.memory) == (expected_reads, expected_writes, expected_memory)


def test_axi4_puts_no_cycle_between_two_bursts():
    """A gap would hide the transition from one word to the next."""
    adapter = Adapter("axi4_burst", "axi4")
    burst = {"arvalid": 1, "arlen": 1, "arsize": 3, "arburst": INCREMENT, "rready": 1}
    assert [adapter.cycle(**burst)["rvalid"] for _ in range(6)] == [0, 1, 1, 1, 1, 1]


def test_ahb_lite_serves_a_transfer_in_every_cycle():
    random, adapter = Random(0), Adapter("ahb_lite")
    expected_memory, finish = {}, None
    for _ in range(400):
        size, word = random.randrange(4), random.getrandbits(64)
        address = random.randrange(0, 32, 2**size)
        given = {
            "htrans": random.randrange(4),
            "hwrite": random.getrandbits(1),
            "hsize": size,
            "haddr": address,
        }
        answers = adapter.cycle(**given, hwdata=word)
        if finish and finish["hwrite"]:
            strobes = 2 ** (2 ** finish["hsize"]) - 1 << finish["haddr"] % 8
            store(expected_memory, finish["haddr"], strobes, word)
        elif finish:
            assert answers["hrdata"] == load(expected_memory, finish["haddr"])
        assert (answers["hready"], adapter.memory) == (1, expected_memory)
        finish = given if given["htrans"] >= 2 else None


# The tiny core has no load, so here a store of x0 reads its word and drops it.
WIDE_LOGIC = """
wire [31:0] insn = pc[2] ? hrdata[63:32] : hrdata[31:0];
reg [31:0] hwdata;
always @(posedge clk) hwdata <= wdata;
"""
WIDE_BUS = """
[cpu.bus]
protocol = "ahb_lite"
width = 64
fetch = "!we"
htrans = "{req, 1'b0}"
haddr = "addr"
hwrite = "we && insn[24:20] != 0"
hsize = "2"
hwdata = "{hwdata, hwdata}"
hready = "hready"
hrdata = "hrdata"
"""
WORDS = "\n.data\n.balign 8\nfirst: .word 0\nneighbour: .word 0\n.skip 8\nfar: .word 0"


@pytest.fixture
def wide_core(tmp_path, monkeypatch):
    """Gives the description of the tiny core with an AHB-Lite bus of 64 bits, and two blocks of memory."""
    monkeypatch.setattr(memory_map, "MIN_BLOCKS", 2)
    path = write_tiny_core(tmp_path, HARMLESS + WIDE_LOGIC, ports=", input hready, hclk, hreset")
    rtl = tmp_path / "rtl" / "cpu.v"
    rtl.write_text(rtl.read_text().replace("input  [31:0] insn", "input  [63:0] hrdata"))
    text = path.read_text().partition("[cpu.bus]")[0]
    text = text.replace('"clk"', '["clk", "hclk"]').replace('"rst_n=0"', '["rst_n=0", "hreset=1"]')
    path.write_text(text + WIDE_BUS)
    return path


def test_a_wide_memory_keeps_each_word_once(tmp_path, wide_core):
    body = "addi x5, x0, 5; addi x6, x0, 6; sw x5, -8(sp); sw x6, -4(sp); sw x6, -16(sp); ebreak"
    run = execute(assemble(tmp_path, body), coco.load_core(wide_core))
    assert run.memory(run.memory_map.stack_top - 16, 16)[::4] == bytes([6, 0, 5, 6])
    assert len(build_core(coco.load_core(wide_core), 2).netlist.flops) < 2 * 2 * 2048


@pytest.mark.parametrize(("partner", "verdict"), [("neighbour", "leak"), ("far", "secure")])
def test_a_wide_read_shows_the_neighbouring_word(tmp_path, wide_core, partner, verdict):
    source = f"# coco: secret a = first[4] ^ {partner}[4]\n_start: sw x0, -2048(gp); nop; ebreak{WORDS}"
    (tmp_path / "read.S").write_text(source)
    options = coco.BuildOptions(args={"gp": "&first+2048"})
    assert coco.verify(tmp_path / "read.S", wide_core, options=options).verdict == verdict


@pytest.mark.parametrize("line", ["sw x0, 0(x0)", "sw sp, 0(x0)", "sw sp, 4(x0)"])
def test_a_wide_memory_notices_a_stray_access(tmp_path, wide_core, line):
    with pytest.raises(coco.CocoError, match="outside the program's memory"):
        execute(assemble(tmp_path, f"{line}; ebreak"), coco.load_core(wide_core))


def test_widths_that_do_not_fit_are_refused(wide_core):
    with pytest.raises(coco.CocoError, match="cannot serve a data bus of 64 bits"):
        coco.load_core(wide_core, ram="macro")
    wide_core.write_text(wide_core.read_text().replace("width = 64", "width = 32"))
    with pytest.raises(coco.CocoError, match="has 64 bits, not 32; the key `width`"):
        coco.check_core(wide_core)
    wide_core.write_text(wide_core.read_text().replace("width = 32", "width = 128"))
    with pytest.raises(coco.CocoError, match=r"'cpu\.bus\.width' must be a multiple of 32 from 32 to 64"):
        coco.load_core(wide_core)
