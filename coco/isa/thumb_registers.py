"""The names and numbers of Thumb-2's registers."""

from __future__ import annotations

SP = 13
LR = 14
PC = 15
FLAGS = 16
"""The flags are laid out as the APSR, with N, Z, C, V and Q in bits 31 to 27, and GE in bits 19 to 16."""
S0 = 32

NAMES = {
    **{number: f"r{number}" for number in range(SP)},
    **{SP: "sp", LR: "lr", PC: "pc", FLAGS: "apsr"},
    **{S0 + index: f"s{index}" for index in range(32)},
}
"""The name of each register in the disassembly."""

REGISTERS = {
    **{name: number for number, name in NAMES.items()},
    **{"r13": SP, "r14": LR, "r15": PC, "sb": 9, "sl": 10, "fp": 11, "ip": 12},
}
"""The number of each register, by each of its names.

The assembler's `a1` to `a4` and `v1` to `v8` are left out: `a1` is the first argument there, and the second
on RISC-V.
"""
