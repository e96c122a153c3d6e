// The operations of classes C, B and A, one at a time. See operation.inc and common.inc for the defines.
//
// A shift is by 7 bits. In the base ISA these are the bare algorithms, which are secure value by value.

#define FULL_ROUNDS 1
#define WIDTH   32
#include "arx.inc"

#define X0      x18
#define X1      x19
#define Y0      x20
#define Y1      x21
#define U       x28
#define BITS    7

#include "operation.inc"

.macro with_mask operation
        draw    T0
        \operation X0, X0, T0
        \operation X1, X1, T0
.endm

.macro mask_word operation, a0, a1
        draw    \a1
        \operation \a0, \a0, \a1
.endm

.macro both operation, b0, b1
        \operation X0, X0, \b0
        \operation X1, X1, \b1
.endm

// Domain-oriented. An OR is the AND plus both operands, which each share adds on its own.
.macro product operation
        draw    U
        and     T0, X0, Y1
        xor     T0, T0, U
        and     T1, X1, Y0
        xor     T1, T1, U
        \operation X0, X0, Y0
        \operation X1, X1, Y1
        both    xor, T0, T1
.endm

// The vacated bits get the same random fill in both shares.
.macro shift operation, opposite
        draw    T0
        \opposite T0, T0, 32 - BITS
        both    \operation, BITS, BITS
        both    xor, T0, T0
.endm

.macro rotate
        rotate_share X0, T0, BITS
        rotate_share X1, T1, BITS
.endm

// After Goubin (2001): (x0 ^ r) - r is affine in r.
.macro to_arithmetic
        draw    U
        xor     T0, X0, U
        sub     T0, T0, U
        xor     T0, T0, X0
        xor     U, U, X1
        xor     X0, X0, U
        sub     X0, X0, U
        xor     X0, X0, T0
        neg     X1, X1
.endm

.macro to_boolean
        mv      Y0, X1
        mask_word xor, X0, X1
        mask_word xor, Y0, Y1
        subtract_word X0, X1, Y0, Y1
.endm

        .text
        .globl  _start
_start:
operation b2a, boolean, none, arithmetic, "mask.b2a x18, x18", "to_arithmetic"
operation a2b, arithmetic, none, boolean, "mask.a2b x18, x18", "to_boolean"
operation b_mask, word, none, boolean, "mask.b.mask x18, x18", "mask_word xor, x18, x19"
operation b_unmask, boolean, none, word, "mask.b.unmask x18, x18", "xor x18, x18, x19"
operation b_remask, boolean, none, boolean, "mask.b.remask x18, x18", "with_mask xor"
operation b_not, boolean, none, boolean, "mask.b.not x18, x18", "not x19, x19", "not x18, x18"
operation b_and, boolean, boolean, boolean, "mask.b.and x18, x18, x20", "product and", "and x18, x18, x20"
operation b_ior, boolean, boolean, boolean, "mask.b.ior x18, x18, x20", "product or", "or x18, x18, x20"
operation b_xor, boolean, boolean, boolean, "mask.b.xor x18, x18, x20", "both xor, x20, x21", "xor x18, x18, x20"
operation b_slli, boolean, none, boolean, "mask.b.slli x18, x18, 7", "shift slli, srli", "slli x18, x18, 7"
operation b_srli, boolean, none, boolean, "mask.b.srli x18, x18, 7", "shift srli, slli", "srli x18, x18, 7"
operation b_rori, boolean, none, boolean, "mask.b.rori x18, x18, 7", "rotate", "rotate_share x18, x30, 7"
operation b_add, boolean, boolean, boolean, "mask.b.add x18, x18, x20", "add_word x18, x19, x20, x21", "add x18, x18, x20"
operation b_sub, boolean, boolean, boolean, "mask.b.sub x18, x18, x20", "subtract_word x18, x19, x20, x21", "sub x18, x18, x20"
operation a_mask, word, none, arithmetic, "mask.a.mask x18, x18", "mask_word add, x18, x19"
operation a_unmask, arithmetic, none, word, "mask.a.unmask x18, x18", "sub x18, x18, x19"
operation a_remask, arithmetic, none, arithmetic, "mask.a.remask x18, x18", "with_mask add"
operation a_add, arithmetic, arithmetic, arithmetic, "mask.a.add x18, x18, x20", "both add, x20, x21", "add x18, x18, x20"
operation a_sub, arithmetic, arithmetic, arithmetic, "mask.a.sub x18, x18, x20", "both sub, x20, x21", "sub x18, x18, x20"
end_of_operations
