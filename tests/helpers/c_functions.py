"""Seeded random C functions of secrets, with no undefined behaviour and no branch on a secret."""

TYPES = ["uint8_t", "int8_t", "uint16_t", "int16_t", "uint32_t", "int32_t", "uint64_t"]
HEAD = """#include <stdint.h>
uint32_t key[4];  // coco: secret key
uint32_t text[2]; // coco: public text
uint32_t out[4];  // coco: output out
static const uint8_t box[16] = {%s};
static uint32_t turn(uint32_t word, unsigned bits) { return word << (bits & 31) | word >> (-bits & 31); }
static void swap(uint32_t *a, uint32_t *b) { uint32_t old = *a; *a = *b; *b = old; }
"""


def random_function(rng):
    def public():
        return rng.choice(
            ["text[0]", "text[1]", "i", "(text[0] >> 7)", f"{rng.getrandbits(rng.choice([3, 11, 32]))}u"]
        )

    def place():
        return rng.choice(
            ["a", "b", "c", "wide", f"w[{rng.randrange(4)}]", f"w[{public()} & 3]", f"s.{rng.choice('pq')}"]
        )

    def word(depth):
        if not depth:
            leaves = [
                place(),
                place(),
                place(),
                f"key[{rng.randrange(4)}]",
                f"((uint8_t *)key)[{public()} & 15]",
                public(),
            ]
            return f"(uint32_t){rng.choice(leaves)}"
        x, y, cast = word(depth - 1), word(rng.randrange(depth)), rng.choice(TYPES)
        forms = [
            *(f"({x} {op} {y})" for op in "^^^&&|+-"),
            f"(~{x})",
            f"({x} {rng.choice(['<<', '>>'])} {rng.randrange(32)})",
            f"((int32_t){x} >> ({public()} & 31))",
            f"turn({x}, {public()})",
            f"(({cast}){x})",
            f"(({cast}){x} {rng.choice(['<', '<=', '==', '!='])} ({cast}){y})",
            f"({x} * {rng.choice([2, 3, 10])})",
            f"box[{x} & 15]",
            f"({public()} & 4 ? {x} : {y})",
            f"((wide ^ {x}) >> {rng.randrange(64)})",
        ]
        return f"(uint32_t){rng.choice(forms)}"

    def statement(depth):
        kind = rng.randrange(8 if depth else 5)
        if kind < 3:
            return f"{place()} {rng.choice(['=', '^=', '^='])} {word(rng.randint(1, 2))};"
        if kind < 5:
            return [f"swap(&b, &w[{public()} & 3]);", f"wide = (wide << 17) + {word(1)};"][kind - 3]
        first, second = (" ".join(statement(depth - 1) for _ in range(rng.randint(1, 2))) for _ in range(2))
        if kind == 5:
            return f"if ({public()} & 2) {{ {first} }} else {{ {second} }}"
        if kind == 6:
            return (
                f"for (unsigned i = 0; i < 3; i++) {{ {first} if ((text[1] >> i & 3) == 1) break; {second} }}"
            )
        return f"for (unsigned i = 0; i < (text[0] & 3); i++) {{ {first} }}"

    lines = [
        "int main(void) {",
        f"{rng.choice(TYPES[:6])} a = key[0];",
        "uint32_t b = key[1], c = text[0], w[4] = {key[2], 5, key[3]};",
        "uint64_t wide = text[1]; unsigned i = 1; struct { uint16_t p; uint32_t q; } s = {key[3], 9};",
        *(statement(2) for _ in range(4)),
        "out[0] = a ^ w[0] ^ s.p; out[1] = b ^ w[1] ^ wide;",
        "out[2] = c ^ w[2] ^ s.q; out[3] = w[3] ^ wide >> 32;",
        "return 0; }",
    ]
    return HEAD % ", ".join(str(rng.randrange(16)) for _ in range(16)) + "\n".join(lines) + "\n"
