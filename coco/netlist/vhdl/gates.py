"""Says in Verilog what GHDL's plain gates and constants compute."""

from __future__ import annotations

from coco.netlist.vhdl.dump import Instance, Net

HIDDEN = "ghdl$"
"""The start of the name of each wire that the VHDL does not declare."""

ALIASES = ("$signal", "$isignal", "$output", "$ioutput", "$port", "$nop", "$enable")
"""The gates that pass on their first input."""

RELATIONS = {
    "$eq": "==",
    "$ne": "!=",
    **{"$ult": "<", "$ule": "<=", "$ugt": ">", "$uge": ">="},
    **{"$slt": "<", "$sle": "<=", "$sgt": ">", "$sge": ">="},
}

_WORD_BITS = 32
_LONGEST_LITERAL = 1024
_SIGNED_REST = "{{$signed({0}) % $signed({1})}}"
_FORMS = {
    **dict.fromkeys((*ALIASES, "$utrunc", "$strunc", "$uextend"), "{0}"),
    "$sextend": "$signed({0})",
    "$not": "~{0}",
    "$and": "{0} & {1}",
    "$or": "{0} | {1}",
    "$xor": "{0} ^ {1}",
    "$nand": "~({0} & {1})",
    "$nor": "~({0} | {1})",
    "$xnor": "{0} ~^ {1}",
    "$red_and": "&{0}",
    "$red_or": "|{0}",
    "$red_xor": "^{0}",
    "$mux2": "{0} ? {2} : {1}",
    "$mux4": "{0}[1] ? ({0}[0] ? {4} : {3}) : ({0}[0] ? {2} : {1})",
    "$neg": "-{0}",
    "$abs": "{0}[{top}] ? -{0} : {0}",
    "$add": "{0} + {1}",
    "$sub": "{0} - {1}",
    "$umul": "{0} * {1}",
    "$smul": "$signed({0}) * $signed({1})",
    "$udiv": "{0} / {1}",
    "$sdiv": "$signed({0}) / $signed({1})",
    "$umod": "{0} % {1}",
    "$srem": "$signed({0}) % $signed({1})",
    "$smod": f"{_SIGNED_REST} + (|{_SIGNED_REST} && {{0}}[{{top}}] != {{1}}[{{top}}] ? {{1}} : 1'b0)",
    "$umin": "{0} < {1} ? {0} : {1}",
    "$umax": "{0} > {1} ? {0} : {1}",
    "$smin": "$signed({0}) < $signed({1}) ? {0} : {1}",
    "$smax": "$signed({0}) > $signed({1}) ? {0} : {1}",
    "$lsl": "{0} << {1}",
    "$lsr": "{0} >> {1}",
    "$asr": "$signed({0}) >>> {1}",
}


def wire(net: Net | None) -> str:
    """Returns a net's name. An open pin is undefined, and a net without bits counts as 0."""
    if net is None:
        return "'bx"
    return f"{HIDDEN}{net.number}" if net.width else "1'b0"


def expression(gate: Instance) -> str | None:
    """Returns what a gate with one output computes, or None if it is of no known kind."""
    if bits := constant_bits(gate):
        return literal(bits)
    nets = list(gate.inputs.values())
    operands = [wire(net) for net in nets]
    (output,) = gate.outputs.values()
    if gate.kind in _FORMS:
        return _FORMS[gate.kind].format(*operands, top=output.width - 1)
    if gate.kind == "$extract":
        return f"{operands[0]}[{gate.parameters[0]} +: {output.width}]"
    if gate.kind in ("$concat2", "$concat3", "$concat4", "$concatn"):
        return "{" + ", ".join(wire(net) for net in nets if net is None or net.width) + "}"
    if gate.kind == "$pmux":  # its first choice goes with bit 0 of a select that has at most one 1
        select, default, *choices = operands
        terms = [f"{{{output.width}{{{select}[{bit}]}}}} & {choice}" for bit, choice in enumerate(choices)]
        return f"|{select} ? {' | '.join(terms)} : {default}"
    return None


def constant_bits(gate: Instance) -> str | None:
    """Returns a constant's bits, the most significant first. A Z drives nothing, so it is an x too."""
    if not gate.kind.startswith("$const_"):
        return None
    (output,) = gate.outputs.values()
    words = [f"{word:0{_WORD_BITS}b}" for word in gate.parameters]
    if gate.kind in ("$const_X", "$const_Z"):
        return "x" * output.width
    if gate.kind in ("$const_UL32", "$const_log"):  # each word is followed by one that marks its x and Z
        words = [_masked(word, marks) for word, marks in zip(words[::2], words[1::2], strict=True)]
    elif gate.kind not in ("$const_UB32", "$const_SB32", "$const_bit"):
        return None
    bits = "".join(reversed(words))
    padding = bits[0] if gate.kind == "$const_SB32" else "0"
    return bits.rjust(output.width, padding)[-output.width :]


def _masked(word: str, marks: str) -> str:
    return "".join("x" if mark == "1" else bit for bit, mark in zip(word, marks, strict=True))


def literal(bits: str) -> str:
    pieces = [bits[start : start + _LONGEST_LITERAL] for start in range(0, len(bits), _LONGEST_LITERAL)]
    return "{" + ", ".join(f"{len(piece)}'b{piece}" for piece in pieces) + "}"
