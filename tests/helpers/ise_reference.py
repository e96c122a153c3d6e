"""What the instructions of the masking extension compute, on unmasked words."""

import operator

WORD = 2**32 - 1


def bytewise(function, *words):
    columns = zip(*(word.to_bytes(4, "little") for word in words), strict=True)
    return int.from_bytes(bytes(function(*column) for column in columns), "little")


def times(a, b):
    product = 0
    for bit in range(8):
        product ^= (a << bit) * (b >> bit & 1)
    for bit in reversed(range(8, 15)):
        product ^= (0x11B << bit - 8) * (product >> bit & 1)
    return product


def affine(x, matrix):
    def image(byte):
        result = 0
        for bit, column in enumerate(matrix.to_bytes(8, "little")):
            result ^= column * (byte >> bit & 1)
        return result

    return bytewise(image, x)


def same(x):
    return x


# The kinds of the result and the operands: Boolean or arithmetic sharing, word, shift, or matrix.
REFERENCE = {
    "mask.b2a": ("ab", same),
    "mask.a2b": ("ba", same),
    "mask.b.mask": ("bw", same),
    "mask.b.unmask": ("wb", same),
    "mask.b.remask": ("bb", same),
    "mask.b.not": ("bb", operator.invert),
    "mask.b.and": ("bbb", operator.and_),
    "mask.b.ior": ("bbb", operator.or_),
    "mask.b.xor": ("bbb", operator.xor),
    "mask.b.slli": ("bbs", operator.lshift),
    "mask.b.srli": ("bbs", operator.rshift),
    "mask.b.rori": ("bbs", lambda x, bits: (x << 32 | x) >> bits),
    "mask.b.add": ("bbb", operator.add),
    "mask.b.sub": ("bbb", operator.sub),
    "mask.a.mask": ("aw", same),
    "mask.a.unmask": ("wa", same),
    "mask.a.remask": ("aa", same),
    "mask.a.add": ("aaa", operator.add),
    "mask.a.sub": ("aaa", operator.sub),
    "mask.f.sqr": ("bb", lambda x: bytewise(times, x, x)),
    "mask.f.mul": ("bbb", lambda x, y: bytewise(times, x, y)),
    "mask.f.aff": ("bbm", affine),
}


def result_of(name, *operands):
    return REFERENCE[name][1](*operands) & WORD
