"""Draws a C function from a seed. Its behaviour is defined, and `coco mask` has a rule for all of it.

Arithmetic is done on unsigned types, indices are brought into range, and only bytes alias other types.
Conversions to signed types wrap and `>>` keeps the sign, as clang and GCC define them.
"""

import random

KEY_BYTES, TEXT_BYTES, OUT_BYTES = 16, 8, 64
TYPES = {f"{sign}int{bits}_t": bits for sign in ("u", "") for bits in (8, 16, 32, 64)}
HEAD = """#include <stddef.h>
#include <stdint.h>
#include <string.h>
uint32_t key[4];  // coco: secret key
uint32_t text[2]; // coco: public text
static inline uint32_t turn(uint32_t word, unsigned by) { return word << (by & 31) | word >> (-by & 31); }
static inline void mix(uint8_t *to, uint8_t with, size_t size) { while (size--) *to++ ^= with; }
"""


def program(seeds):
    """A program that runs the function of each seed, whose output is `out_SEED`."""
    outside, inside = [], []
    for seed in seeds:
        declarations, statement = _Function(seed).draw()
        outside.append(declarations.replace("@", f"_{seed}"))
        inside.append(statement.replace("@", f"_{seed}"))
    return f"{HEAD}{''.join(outside)}int main(void) {{\n{''.join(inside)}return 0;\n}}\n"


def _lines(*lines):
    return "".join(f"{line}\n" for line in lines)


class _Function:
    """Draws one function. Each method returns a random piece of its C.

    In that text, `@` stands for the suffix that keeps its names apart from those of other functions. The
    pieces use the variables that `draw` declares: the public counter `i`, the scalars `a`, `b` and `c`, the
    array `w` with a pointer `q` into it, and the structs `s` and `pair[2]` with a pointer `p` to one of them.
    """

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.tables = []
        # A function either converts pointers to structs, or has a public member that steers it. These come
        # in runs of seeds, since a whole program must keep to one of the two.
        self.is_steered_by_member = seed % 32 >= 24
        self.scalars = {name: self.type() for name in "abc"}
        self.element = self.type()
        self.head_length = self.rng.choice([1, 2, 4])

    def pick(self, *choices):
        """One of the choices. A choice that is listed twice is twice as likely."""
        return self.rng.choice(choices)

    def type(self):
        return self.pick(*TYPES)

    def constant(self, bits):
        return f"{self.rng.getrandbits(self.pick(2, 4, 11, bits, bits))}u"

    def public(self):
        """A public value of 32 bits without a sign."""
        return self.pick(
            *("text[0]", "text[1]", "i", "(text[0] >> 7)", "(text[1] * 5 + i)", "(text[0] / (text[1] | 1))"),
            *("(uint32_t)((int8_t)text[1] % 7)", self.constant(32)),
        )

    def public_below(self, limit):
        """A constant or a public value, from 0 to `limit - 1`."""
        return self.pick(str(self.rng.randrange(limit)), f"({self.public()} % {limit})")

    def place(self):
        """Something that may hold a secret, and can be assigned to."""
        struct = self.pick("s.", "s.", "p->", f"pair[{self.public_below(2)}].")
        member = self.pick(f"head[{self.public_below(self.head_length)}]", "inner.x", "inner.y", "tail")
        return self.pick(
            *self.scalars,
            *(struct + member, struct + member, f"w[{self.public_below(4)}]"),
            *(f"q[(int){self.public_below(2)} - 1]", f"((uint8_t *)w)[{self.public()} % sizeof w]"),
        )

    def leaf(self):
        """An expression with no operation on secrets: a variable, a part of the key, or a public value."""
        secret = self.pick(f"key[{self.public_below(4)}]", f"((int8_t *)key)[{self.public_below(16)}]")
        return self.pick(self.place(), self.place(), self.place(), secret, secret, self.public())

    def value(self, depth):
        """An expression of any integer type."""
        if not depth:
            return self.leaf()
        if self.rng.random() < 0.15:
            return self.lookup(f"(uint32_t){self.value(depth - 1)}")
        bits = self.pick(32, 32, 64)
        word, cast = f"(uint{bits}_t)", f"({self.type()})"
        x, y = self.value(depth - 1), self.value(self.rng.randrange(depth))
        factor = self.pick("3", "5", "10", "-3", "0x101", self.constant(bits))
        return self.pick(
            *(f"({x} {op} {y})" for op in "^^&|"),
            *(f"({word}{x} {op} {word}{y})" for op in "+-"),
            *(f"({op}{word}{x})" for op in "~-!"),
            f"({word}{x} << {self.public_below(bits)})",
            f"({word}{x} >> {self.public_below(bits)})",
            f"((int{bits}_t){x} >> {self.public_below(bits)})",
            f"turn({x}, {self.public()})",
            f"__builtin_bswap{bits}({x})",
            f"({cast}{x})",
            f"({cast}{x} {self.pick('<', '<=', '>', '>=', '==', '!=')} ({self.type()}){y})",
            f"({word}{x} * {word}{factor})",
            f"((int64_t)(int{self.pick(8, 16, 32)}_t){x} * {self.rng.randint(-300, 300)})",
            f"({word}{x} * ({word}{y} & {self.pick(1, 1, 8)}))",
            f"({word}{x} {self.pick('/', '%')} {1 << self.rng.randrange(12)}u)",
            f"({self.public()} & 4 ? {x} : {y})",
        )

    def table(self, declarator, count):
        """Declares a constant table of `count` numbers, and returns its name.

        In `declarator`, KIND stands for the type of the numbers and NAME for the table's name.
        """
        name = f"table{len(self.tables)}@"
        kind = self.pick("uint8_t", "uint8_t", "int8_t", "int16_t")
        # Narrow entries keep the search for a polynomial short.
        bits = self.pick(1, 4, 4, 4, 4, TYPES[kind])
        entries = ", ".join(f"({kind}){self.rng.getrandbits(bits)}" for _ in range(count))
        declarator = declarator.replace("KIND", kind).replace("NAME", name)
        self.tables.append(f"static const {declarator} = {{{entries}}};")
        return name

    def lookup(self, secret):
        """An entry of a new table, by a secret word. `index` is made of that word, and is below `size`."""
        size = self.pick(2, 4, 4, 8, 16)
        index = f"(int)({secret} & {size - 1})"
        shape = self.pick(*["flat"] * 5, "rows", "rows", "structs", "structs", "two")
        if shape == "rows":
            return self.lookup_in_rows(secret, index, size)
        if shape == "structs":
            return self.lookup_in_structs(index, size)
        if shape == "two":
            return self.lookup_in_either_table(index, size)
        return self.lookup_in_flat_table(secret, index, size)

    def lookup_in_rows(self, secret, index, size):
        name = self.table(f"KIND NAME[2][{size}]", 2 * size)
        row = self.public_below(2)
        return self.pick(
            f"{name}[{row}][{index}]",
            f"{name}[{self.leaf()} & 1][{index}]",
            f"{name}[{secret} & 1][{self.public_below(2)}]",
            f"({name} + 1)[-(int)({secret} & 1)][{self.public_below(2)}]",
            f"({name}[{row}] + {size})[~{index}]",
        )

    def lookup_in_structs(self, index, size):
        name = self.table(f"struct {{ KIND first, rest[2]; }} NAME[{size}]", 3 * size)
        entry = self.pick(f"{name}[{index}]", f"({name} + {size - 1})[-{index}]")
        member = self.pick("first", f"rest[{self.public_below(2)}]")
        return f"{entry}.{member}"

    def lookup_in_either_table(self, index, size):
        """A public value chooses between two tables, and the index counts back from a pointer into that."""
        length = size + self.pick(1, 2, 3)
        name = self.table(f"KIND NAME[{length}]", length)
        other = self.table(f"__typeof__({name}[0]) NAME[{size}]", size)
        return f"({self.public()} & 1 ? {name} + {size} : {other} + {size})[~{index}]"

    def lookup_in_flat_table(self, secret, index, size):
        """The table has a few spare entries, so that the index may be offset in many ways."""
        spare = self.pick(1, 2, 3)
        name = self.table(f"KIND NAME[{size + spare}]", size + spare)
        middle = self.rng.randint(0, size)
        sign_shift = 33 - size.bit_length()  # This leaves an index from -size / 2 to size / 2 - 1.
        return self.pick(
            f"{name}[{index} + {self.rng.randint(0, spare)}]",
            f"({name} + {middle})[({self.pick('int8_t', 'int', 'int64_t')})({index} - {middle})]",
            f"({name} + {size // 2})[(int32_t){secret} >> {sign_shift}]",
            f"(*({name} + {size + spare} - 1 - {index}))",
            f"({name} + {size + spare} - {self.public_below(2)})[~{index}]",
            f"({name} + ({index} + 1))[-(int){self.public_below(2)}]",
            f"({name} + {size})[-{index}]",
            f"(&{name}[{index} + {spare + 1}])[-1]",
            f"(&{name}[{size + spare} - {self.public_below(2)}])[~{index}]",
        )

    def through_bytes(self):
        """A statement that treats a whole struct as bytes, having reached it in a roundabout way."""
        struct = self.pick("s", "(*p)", f"pair[{self.public_below(2)}]")
        whole = self.pick(
            f"&{struct}",
            f"(struct outer@ *)&{struct}.head",
            f"(struct outer@ *)&{struct}.head[i & 0]",
            f"(struct outer@ *)((char *)&{struct}.inner - offsetof(struct outer@, inner))",
        )
        start, size = self.pick(
            (f"(uint8_t *){whole}", "sizeof s"),
            (f"(uint8_t *){whole}", "sizeof s"),
            (f"(uint8_t *)(struct inner@ *)&{struct}.inner.x", "sizeof s.inner"),
        )
        # A store to a member leaves the padding unspecified, so bytes are read only after they are set.
        byte = self.value(self.pick(0, 1))
        filling = self.pick(
            "memset(bytes, byte, size);",
            "for (unsigned n = 0; n < size; n++) bytes[n] = byte ^ n;",
            "for (uint8_t *end = bytes + size; end != bytes;) *--end = byte;",
            "for (int n = size; n > 0; n--) (bytes + size)[-n] = byte;",
        )
        after = self.pick("", f"c ^= bytes[{self.public()} % size];", "mix(bytes + 1, key[2], size - 1);")
        return f"{{ uint8_t byte = {byte}, *bytes = {start}; size_t size = {size}; {filling} {after} }}"

    def by_public_member(self):
        """A statement whose loop is bounded by a struct's public member, which lies between secret ones."""
        array, secret = self.pick("context.before", "context.after"), self.value(1)
        filling = self.pick(
            f"mix({array}, {secret}, context.count);",
            f"memset({array} + 1, {secret}, context.count);",
            f"for (uint8_t *at = {array} + 3; at != &{array}[context.count]; at--) *at = {secret};",
            f"for (int n = 0; n < context.count; n++) {array}[n] = {secret};",
        )
        return (
            "{ struct { uint8_t before[4], count, after[4]; } context = {{1}, text[1] & 3, {2}}; "
            f"{filling} "
            "for (int n = 0; n <= context.count; n++) c ^= context.before[n] ^ context.after[n]; }"
        )

    def simple_statement(self):
        kind = self.rng.random()
        if kind < 0.6:
            return f"{self.place()} {self.pick('=', '^=', '^=')} {self.value(self.pick(1, 1, 2))};"
        if kind < 0.75:
            return self.by_public_member() if self.is_steered_by_member else self.through_bytes()
        return self.pick(
            f"p = {self.public()} & 1 ? &s : pair + {self.public_below(2)};",
            f"q = w + 1 + {self.public_below(3)};",
            f"pair[{self.public_below(2)}] = s;",
            "{ struct inner@ old = p->inner; p->inner = pair[0].inner; pair[0].inner = old; }",
            f"memcpy(w, (uint8_t *)key + {self.public_below(4)}, {self.public_below(5)});",
            f"mix((uint8_t *)p->head, {self.leaf()}, sizeof s.head);",
            f"{{ struct inner@ *both[2] = {{&s.inner, &p->inner}}; both[{self.public_below(2)}]->y ^= a; }}",
        )

    def statement(self, depth):
        """A statement with up to `depth` levels of control flow, all of it public."""
        if not depth or self.rng.random() < 0.7:
            return self.simple_statement()
        first, second = self.statement(depth - 1), self.simple_statement()
        return self.pick(
            f"if ({self.public()} & 2) {{ {first} }} else {{ {second} }}",
            f"for (unsigned i = 0; i < 3; i++) {{ {first} if ((text[1] >> i & 3) == 1) break; {second} }}",
            f"for (unsigned i = {self.pick(0, 1)}; i < 4; i += {self.pick(1, 2)}) {{ {first} w[i] ^= b; }}",
            f"for (unsigned i = text[0] & 3; i--;) {{ {first} }}",
            f"switch ({self.public()} & 3) {{ case 0: {first} case 2: {second} }}",
        )

    def start(self):
        """A first value. Many are public, so that the compiler has to find out what becomes secret."""
        return self.pick(f"key[{self.rng.randrange(4)}]", "text[1]", str(self.rng.randrange(100)))

    def draw(self):
        """Its declarations, and the statement that runs it in `main`."""
        statements = [self.statement(2) for _ in range(3)]
        packed = self.pick("", "", "", "__attribute__((packed))")
        bit_field = self.pick("", "", f" : {self.rng.randint(1, 8)}")
        storage = self.pick("", "", "static ")
        members = [f"head[{self.head_length - 1}]", "inner.x", "inner.y", "tail"]
        results = [
            *self.scalars,
            "w[0] ^ w[3]",
            "w[1] ^ w[2]",
            *(" ^ ".join(f"{name}.{member}" for member in members) for name in ("s", "pair[0]", "pair[1]")),
        ]
        declarations = _lines(
            f"uint64_t out@[{OUT_BYTES // 8}]; // coco: output out@",
            f"struct {packed} inner@ {{ {self.type()} x; {self.type()} y{bit_field}; }};",
            f"struct outer@ {{ {self.type()} head[{self.head_length}]; struct inner@ inner;",
            f"                 {self.type()} tail; }};",
            *self.tables,
        )
        body = _lines(
            "{",
            "    unsigned i = 1;",
            *(f"    {kind} {name} = {self.start()};" for name, kind in self.scalars.items()),
            f"    {self.element} w[4] = {{{self.start()}, 5, {self.start()}}}, *q = w + 2;",
            f"    {storage}struct outer@ pair[2] = {{{{{{1}}, {{2, 3}}, 4}}}};",
            f"    struct outer@ s = {{{{{self.start()}}}, {{7, {self.start()}}}, 9}}, *p = &s;",
            *(f"    {statement}" for statement in statements),
            *(f"    out@[{number}] = {result};" for number, result in enumerate(results)),
            "}",
        )
        # Inlining erases the step from a struct to its first member, so most bodies stand in `main` itself.
        if self.is_steered_by_member or self.rng.random() < 0.75:
            return declarations, body
        return f"{declarations}static void f@(void) {body}", "f@();\n"
