"""The primitives of Xilinx's FPGAs as Verilog modules, written from their documented functions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache

from coco.netlist.cell_models.rewriting import CELL_MARK, LUT_MARK

_PAD_PARAMETERS = (
    *("CAPACITANCE", "CCIO_EN", "CCIO_EN_M", "CCIO_EN_S", "DIFF_TERM", "DQS_BIAS", "DRIVE"),
    *("IBUF_DELAY_VALUE", "IBUF_LOW_PWR", "IFD_DELAY_VALUE", "IOSTANDARD", "SLEW"),
)
_RESET_LEVELS = {"R": 0, "S": 1, "CLR": 0, "PRE": 1}
_ASYNCHRONOUS = ("CLR", "PRE")
_FLOPS = {
    "FD": (),
    "FDE": ("CE",),
    "FDR": ("R",),
    "FDS": ("S",),
    "FDC": ("CLR",),
    "FDP": ("PRE",),
    "FDRE": ("R", "CE"),
    "FDSE": ("S", "CE"),
    "FDCE": ("CLR", "CE"),
    "FDPE": ("PRE", "CE"),
    "FDRS": ("R", "S"),
    "FDRSE": ("R", "S", "CE"),
}
_LATCHES = {
    "LD": (),
    "LDE": ("GE",),
    "LDC": ("CLR",),
    "LDP": ("PRE",),
    "LDCE": ("CLR", "GE"),
    "LDPE": ("PRE", "GE"),
}
"""The controls of each flop and latch, the strongest first."""

_Module = tuple[str, str]
"""A name, and the Verilog that defines it."""


@cache
def xilinx_modules() -> dict[str, str]:
    """Returns the definition of each primitive that coco knows."""
    return dict([*_luts(), *_gates(), *_buffers(), *_storage(), *_shift_registers()])


def _module(
    name: str,
    outputs: str,
    inputs: Sequence[str],
    body: str,
    parameters: Sequence[str] = (),
    mark: str = CELL_MARK,
) -> _Module:
    """Returns a module whose ports are in the vendor's order: the outputs, and then the inputs."""
    ports = ", ".join([f"output {outputs}", *map(_input, inputs)])
    declarations = "".join(f"parameter {parameter}; " for parameter in parameters)
    return name, f"{mark} module {name} ({ports}); {declarations}{body} endmodule\n"


def _input(pin: str) -> str:
    """Returns the declaration of an input. An enable that an instance omits is on."""
    return f"(* defaultvalue = 1'b1 *) input {pin}" if pin in ("CE", "GE") else f"input {pin}"


def _look_up(output: str, size: int) -> str:
    """Returns a full tree of MUXes, in which `output` takes a bit of INIT.

    Every path through the tree meets every input. So a probe sees all inputs, whatever INIT is and whichever
    of them are steady, and it does not matter which pin the router gives to which input.
    """
    # Old netlists give INIT in an attribute or a comment. An unknown cell makes coco refuse such a LUT.
    statements = [f"if (^INIT === 1'bx) LUT_without_the_parameter_INIT lacks_{output} ();"]
    entries = "INIT"
    for column in reversed(range(size)):
        half = 1 << column
        chosen = f"{output}_{column}"
        upper, lower = f"{entries}[{2 * half - 1}:{half}]", f"{entries}[{half - 1}:0]"
        statements.append(f"wire [{half - 1}:0] {chosen} = I{column} ? {upper} : {lower};")
        entries = chosen
    return " ".join([*statements, f"assign {output} = {entries};"])


def _luts() -> Iterator[_Module]:
    for size in range(1, 7):
        inputs = [f"I{column}" for column in range(size)]
        table = [f"[{(1 << size) - 1}:0] INIT = {1 << size}'bx"]
        yield _module(f"LUT{size}", "O", inputs, _look_up("O", size), table, LUT_MARK)
        yield _module(f"LUT{size}_L", "LO", inputs, _look_up("LO", size), table, LUT_MARK)
        both = f"{_look_up('O', size)} assign LO = O;"
        yield _module(f"LUT{size}_D", "LO, O", inputs, both, table, LUT_MARK)
    yield _module("LUT6_2", "O5, O6", inputs, f"{_look_up('O5', 5)} {_look_up('O6', 6)}", table, LUT_MARK)


def _carry_chain(width: int, first_carry: str, middle_carry: str) -> str:
    carries = [first_carry, *(f"CO[{bit}]" for bit in range(width - 1))]
    carries[width // 2] = middle_carry
    return " ".join(
        f"assign O[{bit}] = S[{bit}] ^ {carry}; assign CO[{bit}] = S[{bit}] ? {carry} : DI[{bit}];"
        for bit, carry in enumerate(carries)
    )


def _gates() -> Iterator[_Module]:
    functions = {
        **{f"MUXF{level}": (("I0", "I1", "S"), "S ? I1 : I0") for level in range(5, 10)},
        "MUXCY": (("CI", "DI", "S"), "S ? CI : DI"),
        "XORCY": (("CI", "LI"), "CI ^ LI"),
    }
    for name, (inputs, function) in functions.items():
        yield _module(name, "O", inputs, f"assign O = {function};")
        yield _module(f"{name}_L", "LO", inputs, f"assign LO = {function};")
        yield _module(f"{name}_D", "LO, O", inputs, f"assign O = {function}; assign LO = O;")
    yield _module("MULT_AND", "LO", ("I0", "I1"), "assign LO = I0 & I1;")
    yield _module("INV", "O", ("I",), "assign O = ~I;")
    yield _module("GND", "G", (), "assign G = 1'b0;")
    yield _module("VCC", "P", (), "assign P = 1'b1;")
    chain = _carry_chain(4, "(CI | CYINIT)", "CO[1]")
    yield _module("CARRY4", "[3:0] CO, O", ("CI", "CYINIT", "[3:0] DI", "[3:0] S"), chain)
    chain = _carry_chain(8, "CI", '(CARRY_TYPE == "DUAL_CY4" ? CI_TOP : CO[3])')
    kind = ['CARRY_TYPE = "SINGLE_CY8"']
    yield _module("CARRY8", "[7:0] CO, O", ("CI", "CI_TOP", "[7:0] DI", "[7:0] S"), chain, kind)


def _inversions(pins: Sequence[str]) -> tuple[list[str], str]:
    """Returns the parameters that may invert these pins, and a wire such as `on_CE` for each result."""
    parameters = [f"[0:0] IS_{pin}_INVERTED = 0" for pin in pins]
    return parameters, " ".join(f"wire on_{pin} = IS_{pin}_INVERTED ? ~{pin} : {pin};" for pin in pins)


def _buffers() -> Iterator[_Module]:
    electrical = [f'{name} = ""' for name in _PAD_PARAMETERS]
    for name in ("BUF", "BUFG", "BUFGP", "BUFH", "BUFIO", "IBUF", "IBUFG", "OBUF"):
        yield _module(name, "O", ("I",), "assign O = I;", electrical)
    yield _module("OBUFDS", "O, OB", ("I",), "assign O = I; assign OB = ~I;", electrical)
    for name in ("IBUFDS", "IBUFGDS"):
        yield _module(name, "O", ("I", "IB"), "assign O = I;", electrical)
    parameters, wires = _inversions(("CE", "I"))
    parameters += ['CE_TYPE = "SYNC"', 'SIM_DEVICE = ""', 'STARTUP_SYNC = ""']
    gate = (
        'reg held; always @* if (!on_I) held = on_CE; assign O = on_I & (CE_TYPE == "ASYNC" ? on_CE : held);'
    )
    yield _module("BUFGCE", "O", ("CE", "I"), f"{wires} {gate}", parameters)


def _storage() -> Iterator[_Module]:
    for suffix, is_inverted in (("", False), ("_1", True)):
        for name, controls in _FLOPS.items():
            events = ["negedge on_C" if is_inverted else "posedge on_C"]
            events += [f"posedge on_{pin}" for pin in controls if pin in _ASYNCHRONOUS]
            enable = "if (on_CE) " if "CE" in controls else ""
            yield _one_bit(name + suffix, "C", controls, f"({' or '.join(events)})", enable)
        for name, controls in _LATCHES.items():
            gate = "!on_G" if is_inverted else "on_G"
            enable = f"if ({gate} & on_GE) " if "GE" in controls else f"if ({gate}) "
            yield _one_bit(name + suffix, "G", controls, "*", enable)


def _one_bit(name: str, clock: str, controls: Sequence[str], events: str, enable: str) -> _Module:
    """Returns a flop or a latch. Unless INIT says otherwise, it starts with the value of its reset."""
    inputs = sorted([clock, "D", *controls])
    resets = [pin for pin in controls if pin in _RESET_LEVELS]
    parameters, wires = _inversions(inputs)
    parameters.insert(0, f"[0:0] INIT = {_RESET_LEVELS[resets[0]] if resets else 0}")
    resetting = "".join(f"if (on_{pin}) Q <= 1'b{_RESET_LEVELS[pin]}; else " for pin in resets)
    body = f"{wires} initial Q = INIT; always @{events} {resetting}{enable}Q <= on_D;"
    return _module(name, "reg Q", inputs, body, parameters)


def _shift_registers() -> Iterator[_Module]:
    narrow_address = ("A0", "A1", "A2", "A3")
    for name, depth, outputs in (("SRL16E", 16, "Q"), ("SRLC16E", 16, "Q, Q15"), ("SRLC32E", 32, "Q, Q31")):
        last = depth - 1
        pins, address = (narrow_address, "{A3, A2, A1, A0}") if depth == 16 else (("[4:0] A",), "A")
        parameters, wires = _inversions(("CLK",))
        body = (
            f"{wires} reg [{last}:0] stages = INIT; assign Q = stages[{address}];"
            f" always @(posedge on_CLK) if (CE) stages <= {{stages[{last - 1}:0], D}};"
        )
        if outputs != "Q":
            body += f" assign Q{last} = stages[{last}];"
        yield _module(name, outputs, (*pins, "CE", "CLK", "D"), body, [f"[{last}:0] INIT = 0", *parameters])
