"""Plain Python versions of what the masked programs compute."""

import struct
from functools import cache, reduce
from operator import xor

from helpers.ise_reference import times

WORDS = 2**32
LANE = 2**64 - 1
ASCON_ROTATIONS = [(19, 28), (61, 39), (1, 6), (10, 17), (7, 41)]
PRESENT_SBOX = [int(digit, 16) for digit in "c56b90ad3ef84712"]
CRAX_CONSTANTS = 2 * [0xB7E15162, 0xBF715880, 0x38B4DA56, 0x324E7738, 0xBB1185EB]


def bit_planes(lanes, width):
    """Returns `width` words, of which word i holds bit i of every lane."""
    return [sum((value >> bit & 1) << lane for lane, value in enumerate(lanes)) for bit in range(width)]


def numbered(stem, values):
    """Names the values as the programs do: in0, in1 and so on."""
    return {f"{stem}{index}": value for index, value in enumerate(values)}


def rotated_right(word, bits, width=32):
    return (word >> bits | word << (width - bits)) % 2**width


def chi(row):
    """Returns Keccak's S-box of five words."""
    return [row[i] ^ (~row[(i + 1) % 5] & row[(i + 2) % 5]) for i in range(5)]


def keccak_round(state, constant):
    """Returns the 200 bytes after one round, worked out bit by bit in the manner of FIPS 202."""
    bits = int.from_bytes(state, "little")
    cells = [(x, y, z) for y in range(5) for x in range(5) for z in range(64)]
    start = {cell: bits >> index & 1 for index, cell in enumerate(cells)}

    parity = {(x, z): sum(start[x, y, z] for y in range(5)) % 2 for x in range(5) for z in range(64)}
    theta = {}
    for x, y, z in cells:
        theta[x, y, z] = start[x, y, z] ^ parity[(x - 1) % 5, z] ^ parity[(x + 1) % 5, (z - 1) % 64]

    offsets = _rho_offsets()
    moved = {(y, (2 * x + 3 * y) % 5, (z + offsets[x, y]) % 64): theta[x, y, z] for x, y, z in cells}

    result = 0
    for index, (x, y, z) in enumerate(cells):
        bit = moved[x, y, z] ^ (~moved[(x + 1) % 5, y, z] & moved[(x + 2) % 5, y, z])
        result |= bit << index
    return (result ^ constant).to_bytes(200, "little")


def _rho_offsets():
    offsets = {(0, 0): 0}
    x, y = 1, 0
    for step in range(24):
        offsets[x, y] = (step + 1) * (step + 2) // 2
        x, y = y, (2 * x + 3 * y) % 5
    return offsets


def ascon_round(state, number):
    a, b, c, d, e = state
    constant = 0xF0 - 15 * number
    a, b, c, d, e = chi([a ^ e, b, c ^ b ^ constant, d, e ^ d])
    substituted = [a ^ e, b ^ a, c ^ LANE, d ^ c, e]
    return [
        lane ^ rotated_right(lane, first, 64) ^ rotated_right(lane, second, 64)
        for lane, (first, second) in zip(substituted, ASCON_ROTATIONS, strict=True)
    ]


@cache
def aes_sbox():
    return [_substitute(byte) for byte in range(256)]


def _substitute(byte):
    inverse = next((other for other in range(256) if times(byte, other) == 1), 0)
    rotations = [rotated_right(inverse, 8 - bits, 8) for bits in range(5)]
    return reduce(xor, rotations, 0x63)


def aes_encrypt(key, plaintext, rounds):
    """Returns the ciphertext of AES-128 with any number of rounds. The last one mixes no columns."""
    sbox = aes_sbox()
    round_constant = 1
    state = list(map(xor, plaintext, key))
    for number in range(1, rounds + 1):
        key = _next_round_key(key, round_constant)
        round_constant = times(round_constant, 2)
        state = [sbox[state[5 * index % 16]] for index in range(16)]  # SubBytes and ShiftRows
        if number < rounds:
            state = _mix_columns(state)
        state = list(map(xor, state, key))
    return bytes(state)


def _next_round_key(key, round_constant):
    key = list(key)
    for row in range(4):
        key[row] ^= aes_sbox()[key[12 + (row + 1) % 4]]
    key[0] ^= round_constant
    for index in range(4, 16):
        key[index] ^= key[index - 4]
    return key


def _mix_columns(state):
    mixed = []
    for start in range(0, 16, 4):
        column = state[start : start + 4]
        for row in range(4):
            from_this_row = column[row:] + column[:row]
            mixed.append(reduce(xor, map(times, from_this_row, (2, 3, 1, 1))))
    return mixed


def present_encrypt(key, state, rounds):
    """Returns the ciphertext of PRESENT-80 with any number of rounds, whose counter wraps at 32."""
    for number in range(1, rounds + 1):
        state ^= key >> 16
        state = sum(PRESENT_SBOX[state >> low & 15] << low for low in range(0, 64, 4))
        state = sum((state >> bit & 1) << (16 * bit % 63) for bit in range(63)) | (state & 1 << 63)
        key = rotated_right(key, 19, 80)
        key = PRESENT_SBOX[key >> 76] << 76 | key % 2**76
        key ^= (number % 32) << 15
    return state ^ key >> 16


def crax(x, y, key):
    for step, constant in enumerate(CRAX_CONSTANTS):
        x_key, y_key = key[2:] if step % 2 else key[:2]
        x ^= step ^ x_key
        y ^= y_key
        for y_bits, x_bits in ((31, 24), (17, 17), (0, 31), (24, 16)):
            x = (x + rotated_right(y, y_bits)) % WORDS
            y ^= rotated_right(x, x_bits)
            x ^= constant
    return x ^ key[0], y ^ key[1]


def chacha20(key, counter_and_nonce):
    """Returns one block of the key stream, as 16 words."""
    start = [*struct.unpack("<4I", b"expand 32-byte k"), *key, *counter_and_nonce]
    state = list(start)
    for skew in [0, 1] * 10:  # the columns, then the diagonals
        for column in range(4):
            _quarter_round(state, *(4 * row + (column + row * skew) % 4 for row in range(4)))
    return [(word + first) % WORDS for word, first in zip(state, start, strict=True)]


def _quarter_round(state, a, b, c, d):
    for total, addend, rotated, bits in ((a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7)):
        state[total] = (state[total] + state[addend]) % WORDS
        state[rotated] = rotated_right(state[rotated] ^ state[total], 32 - bits)
