"""Draws random encodings from all over an instruction set, and edge cases of values.

A pattern has the highest bit first, and a wide Thumb-2 instruction its first halfword. A dot is a random bit.
The patterns only make the rare groups common enough: each table also has those that cover everything.
"""

from random import Random

_R_TYPE = ".......... ... ..... 0110011"
_RV32 = (
    (6, ".............. 00"),
    (8, ".............. 01"),
    (6, ".............. 10"),
    (1, "100. ..... 00000 10"),  # c.jr and c.jalr
    (6, ".............................. 11"),
    (10, f"0.00000 {_R_TYPE}"),
    (8, f"0000001 {_R_TYPE}"),
    (6, f"000010. {_R_TYPE}"),
    (2, f"0110000 {_R_TYPE}"),
    (1, "0000100 00000 ..... 100 ..... 0110011"),  # zext.h
    (6, "................. ... ..... 0010011"),
    (4, "0..0000 .......... .01 ..... 0010011"),  # shifts
    (5, "0110000 00... ..... 001 ..... 0010011"),  # counts and sign extensions
    (2, "0.10100 00111 ..... 101 ..... 0010011"),  # orc.b and brev8
    (1, "0110100 11000 ..... 101 ..... 0010011"),  # rev8
    (2, "0000100 01111 ..... .01 ..... 0010011"),  # zip and unzip
    (8, "................. ... ..... 0.00011"),  # loads and stores
    (2, "................. ... ..... 0.10111"),  # lui and auipc
    (5, "................. ... ..... 1100011"),  # branches
    (1, "0000000000 ....... ... ..... 1101111"),  # a near jal
    (1, "................. 000 ..... 1100111"),  # jalr
    (1, "0000........ 00000 00. 00000 0001111"),  # fences
    (1, "0000000000000001"),  # c.nop
)
_THUMB2 = (
    (30, "................"),
    (10, "111............. ................"),
    (12, "010000.........."),  # two registers
    (4, "010001.........."),  # high registers, bx and blx
    (1, "01000111.....000"),
    (8, "1011............"),  # extensions, reversals, cbz, push and pop
    (1, "101111110...0000"),  # hints
    (20, "1110101......... 0..............."),  # a shifted register
    (4, "1110101......... 0000....00......"),  # a shift by 0, by 32, or through the carry
    (5, "11101010 0.1.1111 0..............."),  # mov, mvn and the shifts by a constant
    (1, "11101010 010.1111 0000....00......"),
    (3, "1110101....1.... 0...1111........"),  # compares
    (2, "11101010 1100.... 0..........0...."),  # pkhbt and pkhtb
    (12, "11110.0......... 0..............."),  # a modified constant
    (2, "11110.00 0.1.1111 0..............."),
    (3, "11110.0....1.... 0...1111........"),
    (4, "11110.10 ...0.... 0..............."),  # a plain constant
    (1, "11110.10 .0.01111 0..............."),  # adr
    (8, "11110011 ...0.... 0.........0....."),  # bit fields and saturation
    (1, "11110011 01101111 0.........0....."),  # bfc
    (2, "11110011 .0100... 0000....0000...."),  # ssat16 and usat16
    (6, "11111010 0....... 1111....0000...."),  # shifts by a register
    (6, "11111010 0....... 1111....10......"),  # extensions
    (4, "11111010 0...1111 1111....10......"),
    (30, "11111010 1....... 1111....0......."),  # parallel arithmetic
    (6, "11111010 10...... 1111....10......"),  # saturating sums and sel
    (30, "11111010 10.1..1. 1111....10....1."),  # reversals and clz, whose two sources must agree
    (20, "11111011 0....... ........00......"),  # multiplications
    (16, "11111011 0....... 1111....00......"),
    (6, "11111011 1..0.... ........0000...."),  # long multiplications
    (8, "11111011 110..... ........1......."),
    (1, "11111011 1110.... ........0110...."),  # umaal
    (2, "11111011 10.1.... 1111....1111...."),  # divisions
    (14, "1111100......... ................"),  # loads and stores
    (6, "1111100.0....... ....000000......"),
    (5, "1111100.0....... ....1110........"),  # their unprivileged forms
    (2, "1111100....11111 ................"),  # literals
    (1, "11111000 .101.... 1111............"),  # loads of the pc
    (5, "1110100..1...... ................"),  # pairs
    (5, "1110100..0...... ..0............."),  # lists
    (2, "1110100..01.1101 ..0............."),
    (2, "11101000 1101.... 11110000000....."),  # table branches
    (1, "11101000 11011111 11110000000....."),
    (2, "11110........... 1..............."),  # branches
    (2, "111100....000000 10000..........."),
    (1, "1111000000000000 1.111..........."),
    (1, "11110011 10101111 1000000000000..."),  # hints
    (1, "11110011 10111111 1000111101..1111"),  # barriers
    (1, "11110011 11101111 1000....000000.."),  # mrs
    (2, "11110011 1000.... 1000..00000000.."),  # msr
    (6, "1110110......... ....101.000....."),  # floating-point loads and stores
    (2, "11101101 ..0..... ....101........."),
    (2, "1110110...1.1101 ....101.0000...."),
    (2, "11101100 010..... ....101.00.1...."),  # floating-point moves
    (3, "11101110 00...... ....101..0010000"),
    (2, "11101110 1.11.... ....10100000...."),
    (1, "11101110 1.110000 ....101001.0...."),
)
EXTREMES = (0, 1, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF, 0x7FFF7FFF, 0x80008000, 0x7F7F7F7F, 0x80808080)
_EDGES = {
    32: (0, 1, 2, 31, 32, 33, 255, 256, 0x7FFFFFFF, 0x80000000, 0x80000001, 0xFFFFFFFE, 0xFFFFFFFF),
    16: (0, 1, 0x7FFF, 0x8000, 0xFFFF),
    8: (0, 1, 0x20, 0x7F, 0x80, 0xFF),
}


def _prepared(table):
    """Returns the size, the fixed ones and the random bits of each pattern, as often as its weight says."""
    patterns = []
    for weight, spaced in table:
        pattern = spaced.replace(" ", "")
        assert len(pattern) in (16, 32), spaced
        free = int(pattern.replace("1", "0").replace(".", "1"), 2)
        patterns += weight * [(len(pattern) // 8, int(pattern.replace(".", "0"), 2), free)]
    return patterns


_PATTERNS = {"rv32": _prepared(_RV32), "thumb2": _prepared(_THUMB2)}


def wide_thumb(word):
    """Returns the bytes of a wide instruction, which is given with its first halfword on top."""
    return (word >> 16).to_bytes(2, "little") + (word & 0xFFFF).to_bytes(2, "little")


def draw_encoding(random, architecture):
    """Returns bytes that may well be no instruction."""
    size, ones, free = random.choice(_PATTERNS[architecture])
    bits = random.getrandbits(32)
    match random.randrange(8):  # Fields of all zeros or all ones have special meanings.
        case 0:
            bits &= random.getrandbits(32) & random.getrandbits(32)
        case 1:
            bits |= random.getrandbits(32)
    word = ones | bits & free
    return wide_thumb(word) if architecture == "thumb2" and size == 4 else word.to_bytes(size, "little")


def draw_values(count):
    """Returns words that are random, small, or edge cases as a whole or in each of their lanes."""
    random = Random(0)
    return [_draw_value(random) for _ in range(count)]


def _draw_value(random):
    lane_bits = random.choice((8, 16, 32, "any", "any", "small"))
    if lane_bits == "any":
        return random.getrandbits(32)
    if lane_bits == "small":
        return (random.getrandbits(random.randrange(1, 32)) * random.choice((1, -1))) % (1 << 32)
    return sum(random.choice(_EDGES[lane_bits]) << low for low in range(0, 32, lane_bits))
