"""Zbb and Zbkb, which Unicorn lacks, worked out on strings of bits from the instruction's own fields."""

_OP_IMM, _OP = 0x13, 0x33


def _bits(number):
    """Returns the 32 bits of a number, with the highest one first."""
    return f"{number % (1 << 32):032b}"


def _number(bits):
    return int("".join(bits), 2)


def _bytes(number):
    return [_bits(number)[start : start + 8] for start in range(0, 32, 8)]


def _signed(number):
    return (number ^ 1 << 31) - (1 << 31)


def _rotated_left(number, amount):
    return _number(_bits(number)[amount % 32 :] + _bits(number)[: amount % 32])


def _sign_extended(number, width):
    low = _bits(number)[-width:]
    return _number(low.rjust(32, low[0]))


# By the opcode, bits 31:25 and bits 14:12. In `rori` the second operand is the field itself.
_BINARY = {
    (_OP, 0x20, 7): lambda left, right: left & ~right,  # andn
    (_OP, 0x20, 6): lambda left, right: left | ~right,  # orn
    (_OP, 0x20, 4): lambda left, right: ~(left ^ right),  # xnor
    (_OP, 0x05, 4): lambda left, right: min(left, right, key=_signed),
    (_OP, 0x05, 5): min,
    (_OP, 0x05, 6): lambda left, right: max(left, right, key=_signed),
    (_OP, 0x05, 7): max,
    (_OP, 0x30, 1): _rotated_left,
    (_OP, 0x30, 5): lambda left, right: _rotated_left(left, -right),
    (_OP_IMM, 0x30, 5): lambda left, right: _rotated_left(left, -right),
    (_OP, 0x04, 4): lambda left, right: _number(_bytes(right)[2:] + _bytes(left)[2:]),  # pack and zext.h
    (_OP, 0x04, 7): lambda left, right: _number(_bytes(right)[3:] + _bytes(left)[3:]),  # packh
}
# By bits 31:20 and bits 14:12.
_UNARY = {
    (0x600, 1): lambda word: 32 - len(_bits(word).lstrip("0")),  # clz
    (0x601, 1): lambda word: 32 - len(_bits(word).rstrip("0")),  # ctz
    (0x602, 1): lambda word: _bits(word).count("1"),  # cpop
    (0x604, 1): lambda word: _sign_extended(word, 8),
    (0x605, 1): lambda word: _sign_extended(word, 16),
    (0x287, 5): lambda word: _number(8 * max(byte) for byte in _bytes(word)),  # orc.b
    (0x698, 5): lambda word: _number(reversed(_bytes(word))),  # rev8
    (0x687, 5): lambda word: _number(byte[::-1] for byte in _bytes(word)),  # brev8
    (0x08F, 1): lambda word: _number(_bits(word)[place] + _bits(word)[16 + place] for place in range(16)),
    (0x08F, 5): lambda word: _number(_bits(word)[0::2] + _bits(word)[1::2]),  # unzip
}


def result_of(word, read_register):
    """Returns what the instruction `word` computes, or None if it belongs to neither extension."""
    opcode, funct3, first, second = word & 0x7F, word >> 12 & 7, word >> 15 & 31, word >> 20 & 31
    if opcode == _OP_IMM and (word >> 20, funct3) in _UNARY:
        return _UNARY[word >> 20, funct3](read_register(first))
    operation = _BINARY.get((opcode, word >> 25, funct3))
    if operation is None:
        return None
    right = read_register(second) if opcode == _OP else second
    return operation(read_register(first), right) % (1 << 32)
