"""Runs the bitsliced programs, whose inputs and outputs are lists of 32 words."""

import struct

CRAX_KEY = [0x03020100, 0x07060504, 0x0B0A0908, 0x0F0E0D0C]


def packed(words):
    return struct.pack(f"<{len(words)}I", *words).hex()


def unpacked(text):
    return [word for (word,) in struct.iter_unpack("<I", bytes.fromhex(text))]


def outputs(machine, path, *defines, **inputs):
    """Runs a program on a machine, which is a function that takes and gives values in hex."""
    values = {name: packed(words) for name, words in inputs.items()}
    results = machine(path, *defines, values=values)
    return {name: unpacked(text) for name, text in results.items()}


def lanes(first, rng):
    """Returns 32 words, of which all but the first are random."""
    return [first, *(rng.getrandbits(32) for _ in range(31))]
