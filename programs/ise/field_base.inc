// The form of field.inc that is masked in the base ISA, after Rivain and Prouff (2010).
//
// It handles the four bytes of a word at once, and needs no table. The S-boxes are subroutines that work on X.

#include "field_words.inc"

#define Z       x24, x25
#define W       x26, x27
#define SUM     x19
#define CROSS0  x21
#define CROSS1  x23
#define OWN_BITS x28
#define OWN_TERM x29
#define LINK    x7              // of `invert`

.macro change_share
        clear   T, U, SPARE
.endm

.macro transform to0, to1, from0, from1, matrix
        transform_share \to0, \from0, \matrix
        transform_share \to1, \from1, \matrix
.endm

.macro refresh share0, share1
        draw    T
        xor     \share0, \share0, T
        separate
        xor     \share1, \share1, T
        clear   T
.endm

// cross = share * other, and share *= own. Both products use the same multiples of the share.
.macro multiply_share share, cross, own, other
.irp bit, 0, 1, 2, 3, 4, 5, 6, 7
  .if \bit
        double_word \share
  .endif
        add_term SUM, \share, \own, \bit, OWN_BITS, OWN_TERM
        separate
        add_term \cross, \share, \other, \bit, T, U
.endr
        clear   T, U, SPARE
        mv      \share, SUM
        clear   OWN_BITS, OWN_TERM, SUM
.endm

// x *= y, for independent sharings. The mask comes last, which lets a proof drop the products at once.
.macro multiply x0, x1, y0, y1
        multiply_share \x0, CROSS0, \y0, \y1
        multiply_share \x1, CROSS1, \y1, \y0
        refresh CROSS0, CROSS1
        xor     \x0, \x0, CROSS0
        clear   CROSS0
        xor     \x1, \x1, CROSS1
        clear   CROSS1
.endm

        .text
invert:                         // X^254
        transform Z, X, POWER_2
        refresh Z
        multiply X, Z           // 3
        transform W, X, POWER_4
        refresh W
        multiply X, W           // 15
        transform X, X, POWER_16
        multiply X, W           // 252
        multiply X, Z
        jr      LINK

.macro define_sbox name, before, first, after, second
\name:
.if \before != IDENTITY
        transform X, X, \before
.endif
        add_to_bytes \first, X
        jal     LINK, invert
.if \after != IDENTITY
        transform X, X, \after
.endif
        add_to_bytes \second, X
        ret
.endm

.macro use_sbox name
.endm

.macro move_pair to0, to1, from0, from1
.ifnc \to0, \from0
        mv      \to0, \from0
        separate
        mv      \to1, \from1
        separate
.endif
.endm

.macro substitute name, share0, share1
        move_pair X, \share0, \share1
        jal     \name
        move_pair \share0, \share1, X
.endm
