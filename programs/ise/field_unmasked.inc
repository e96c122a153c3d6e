// The unmasked form of field.inc. Its S-boxes are tables, which the assembler computes.

#include "field_words.inc"

#define TABLE   x24

// Sets `image` to a matrix times a byte.
.macro apply_matrix matrix, byte
        .set    image, 0
.irp bit, 0, 1, 2, 3, 4, 5, 6, 7
        .set    image, image ^ (((\byte >> \bit) & 1) * ((\matrix >> (8 * \bit)) & 0xff))
.endr
.endm

// The inverse of 3^i is 3^-i. So a walk through both powers finds all, and sets the symbols inverse_N.
#define OVER_3  0x89c9e9f9f1f5f7f6
.macro set_inverse byte, inverse
        .set    .Linverse_\byte, \inverse
.endm
.macro get_inverse byte
        .set    inverse, .Linverse_\byte
.endm
        set_inverse 0, 0
        .set    power, 1
        .set    inverse, 1
.rept 255
        .altmacro
        set_inverse %power, %inverse
        .noaltmacro
        apply_matrix (TIMES_2 ^ IDENTITY), power
        .set    power, image
        apply_matrix OVER_3, inverse
        .set    inverse, image
.endr

.macro define_sbox name, before, first, after, second
        .pushsection .rodata
        .balign 256
\name:
        .set    index, 0
.rept 256
        apply_matrix \before, index
        .set    image, image ^ \first
        .altmacro
        get_inverse %image
        .noaltmacro
        apply_matrix \after, inverse
        .byte   image ^ \second
        .set    index, index + 1
.endr
        .popsection
.endm

.macro use_sbox name
        la      TABLE, \name
.endm

.macro look_up byte
        or      \byte, \byte, TABLE
        lbu     \byte, 0(\byte)
.endm

.macro substitute name, word, unused
        andi    T, \word, 0xff
        look_up T
        srli    U, \word, 8
        andi    U, U, 0xff
        look_up U
        srli    SPARE, \word, 16
        andi    SPARE, SPARE, 0xff
        look_up SPARE
        srli    \word, \word, 24
        look_up \word
        slli    U, U, 8
        slli    SPARE, SPARE, 16
        slli    \word, \word, 24
        xor     \word, \word, T
        xor     \word, \word, U
        xor     \word, \word, SPARE
.endm
