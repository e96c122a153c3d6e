"""Seeded random C functions of secrets, with no undefined behaviour and no branch on a secret."""

NARROW_TYPES = ["uint8_t", "int8_t", "uint16_t", "int16_t", "uint32_t", "int32_t"]
TYPES = [*NARROW_TYPES, "uint64_t"]
SIMPLE_STATEMENTS = ["assignment", "assignment", "assignment", "call", "wide sum"]
COMPOUND_STATEMENTS = ["if", "loop with a break", "loop with a public bound"]
HEAD = """#include <stdint.h>
uint32_t key[4];  // coco: secret key
uint32_t text[2]; // coco: public text
uint32_t out[4];  // coco: output out
static const uint8_t box[16] = {%s};
static uint32_t turn(uint32_t word, unsigned bits) { return word << (bits & 31) | word >> (-bits & 31); }
static void swap(uint32_t *a, uint32_t *b) { uint32_t old = *a; *a = *b; *b = old; }
"""


def random_function(rng):
    """Returns a C file whose `main` runs four random statements, and folds its variables into `out`."""
    lines = [
        "int main(void) {",
        f"{rng.choice(NARROW_TYPES)} a = key[0];",
        "uint32_t b = key[1], c = text[0], w[4] = {key[2], 5, key[3]};",
        "uint64_t wide = text[1]; unsigned i = 1; struct { uint16_t p; uint32_t q; } s = {key[3], 9};",
        *(_statement(rng, depth=2) for _ in range(4)),
        "out[0] = a ^ w[0] ^ s.p; out[1] = b ^ w[1] ^ wide;",
        "out[2] = c ^ w[2] ^ s.q; out[3] = w[3] ^ wide >> 32;",
        "return 0; }",
    ]
    box = ", ".join(str(rng.randrange(16)) for _ in range(16))
    return HEAD % box + "\n".join(lines) + "\n"


def _statement(rng, depth):
    """Returns a statement, in which blocks nest at most `depth` deep."""
    kind = rng.choice(SIMPLE_STATEMENTS + COMPOUND_STATEMENTS if depth else SIMPLE_STATEMENTS)
    if kind == "assignment":
        return f"{_variable(rng)} {rng.choice(['=', '^=', '^='])} {_word(rng, rng.randint(1, 2))};"
    if kind in SIMPLE_STATEMENTS:
        forms = {
            "call": f"swap(&b, &w[{_public(rng)} & 3]);",
            "wide sum": f"wide = (wide << 17) + {_word(rng, 1)};",
        }
        return forms[kind]
    first, second = _block(rng, depth - 1), _block(rng, depth - 1)
    if kind == "if":
        return f"if ({_public(rng)} & 2) {{ {first} }} else {{ {second} }}"
    if kind == "loop with a break":
        return f"for (unsigned i = 0; i < 3; i++) {{ {first} if ((text[1] >> i & 3) == 1) break; {second} }}"
    return f"for (unsigned i = 0; i < (text[0] & 3); i++) {{ {first} }}"


def _block(rng, depth):
    return " ".join(_statement(rng, depth) for _ in range(rng.randint(1, 2)))


def _word(rng, depth):
    """Returns an expression of type uint32_t, in which operators nest `depth` deep."""
    if depth == 0:
        return f"(uint32_t){_operand(rng)}"
    x = _word(rng, depth - 1)
    y = _word(rng, rng.randrange(depth))
    cast = rng.choice(TYPES)
    forms = [
        *(f"({x} {operator} {y})" for operator in "^^^&&|+-"),
        f"(~{x})",
        f"({x} {rng.choice(['<<', '>>'])} {rng.randrange(32)})",
        f"((int32_t){x} >> ({_public(rng)} & 31))",
        f"turn({x}, {_public(rng)})",
        f"(({cast}){x})",
        f"(({cast}){x} {rng.choice(['<', '<=', '==', '!='])} ({cast}){y})",
        f"({x} * {rng.choice([2, 3, 10])})",
        f"box[{x} & 15]",
        f"({_public(rng)} & 4 ? {x} : {y})",
        f"((wide ^ {x}) >> {rng.randrange(64)})",
    ]
    return f"(uint32_t){rng.choice(forms)}"


def _operand(rng):
    variables = [_variable(rng) for _ in range(3)]
    key_word = f"key[{rng.randrange(4)}]"
    key_byte = f"((uint8_t *)key)[{_public(rng)} & 15]"
    return rng.choice([*variables, key_word, key_byte, _public(rng)])


def _variable(rng):
    """Returns something that may be assigned to."""
    fixed_element = f"w[{rng.randrange(4)}]"
    computed_element = f"w[{_public(rng)} & 3]"
    member = f"s.{rng.choice('pq')}"
    return rng.choice(["a", "b", "c", "wide", fixed_element, computed_element, member])


def _public(rng):
    """Returns an expression that depends on no secret."""
    constant = rng.getrandbits(rng.choice([3, 11, 32]))
    return rng.choice(["text[0]", "text[1]", "i", "(text[0] >> 7)", f"{constant}u"])
