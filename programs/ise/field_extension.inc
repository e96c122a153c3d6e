// The form of field.inc that is masked with the extension.

#define Z       T
#define W       U
#define BEFORE  x22
#define AFTER   x24
#define DOUBLE  x26
#define FOURTH  x28
#define SIXTEENTH x30

.macro load_matrix low, high, matrix
        li      \low, (\matrix) & 0xffffffff
        li      \high, ((\matrix) >> 32) & 0xffffffff
.endm

.macro prepare
        load_matrix DOUBLE, x27, TIMES_2
        load_matrix FOURTH, x29, POWER_4
        load_matrix SIXTEENTH, x31, POWER_16
.endm

.macro change_share
        clear   T, U
.endm

.macro move_word to, from
        mask.b.remask \to, \from
.endm

.macro xor_word to, a, b
        mask.b.xor \to, \a, \b
.endm

.macro select_word to, from
        mask.b.and \to, \from, MASK
.endm

.macro rotate_word to, from, bits
        mask.b.rori \to, \from, \bits
.endm

.macro double_word word
        mask.f.aff \word, \word, DOUBLE
.endm

.macro define_sbox name, before, first, after, second
        .set    \name\()_before, \before
        .set    \name\()_first, \first
        .set    \name\()_after, \after
        .set    \name\()_second, \second
.endm

.macro use_sbox name
.if \name\()_before != IDENTITY
        load_matrix BEFORE, x23, \name\()_before
.endif
.if \name\()_after != IDENTITY
        load_matrix AFTER, x25, \name\()_after
.endif
.endm

// The chain of Rivain and Prouff. mask.f.sqr and mask.f.aff refresh, so each product has independent operands.
.macro substitute name, x, x1
.if \name\()_before != IDENTITY
        mask.f.aff \x, \x, BEFORE
.endif
        add_to_bytes \name\()_first, \x, \x1
        mask.f.sqr Z, \x
        mask.f.mul \x, \x, Z            // 3
        mask.f.aff W, \x, FOURTH
        mask.f.mul \x, \x, W            // 15
        mask.f.aff \x, \x, SIXTEENTH
        mask.f.mul \x, \x, W            // 252
        mask.f.mul \x, \x, Z
.if \name\()_after != IDENTITY
        mask.f.aff \x, \x, AFTER
.endif
        add_to_bytes \name\()_second, \x, \x1
.endm
