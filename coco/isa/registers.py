"""The names of RV32's integer registers."""

from __future__ import annotations

ABI_NAMES = (
    *("zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1"),
    *(f"a{index}" for index in range(8)),
    *(f"s{index}" for index in range(2, 12)),
    *(f"t{index}" for index in range(3, 7)),
)

REGISTERS = {
    **{f"x{number}": number for number in range(32)},
    **{name: number for number, name in enumerate(ABI_NAMES)},
    "fp": 8,
}
"""The number of each register, by each of its names."""

RA = REGISTERS["ra"]
SP = REGISTERS["sp"]
GP = REGISTERS["gp"]
A0 = REGISTERS["a0"]
A1 = REGISTERS["a1"]
