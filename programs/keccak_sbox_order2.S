// 32 Keccak S-boxes at order 2, with three shares: the domain-oriented masking of Gross, Schaffenrath and
// Mangard (2017). Each of the five ANDs draws three fresh masks.
//
// out[i] = in[i] ^ (~in[i+1] & in[i+2]), with indices modulo 5. The inputs fill half of the registers, so
// the outputs go to memory.

#include "dom.inc"

// The three shares of each input.
#define IN0     x5, x6, x7
#define IN1     x8, x9, x10
#define IN2     x11, x12, x13
#define IN3     x14, x15, x16
#define IN4     x17, x18, x19
#define R01     x20
#define R02     x21
#define R12     x22
#define SUM     x23
#define OUT     x24

# coco: secret in0 = x5 ^ x6 ^ x7
# coco: secret in1 = x8 ^ x9 ^ x10
# coco: secret in2 = x11 ^ x12 ^ x13
# coco: secret in3 = x14 ^ x15 ^ x16
# coco: secret in4 = x17 ^ x18 ^ x19
# coco: output out0 = out+0[4] ^ out+4[4] ^ out+8[4]
# coco: output out1 = out+12[4] ^ out+16[4] ^ out+20[4]
# coco: output out2 = out+24[4] ^ out+28[4] ^ out+32[4]
# coco: output out3 = out+36[4] ^ out+40[4] ^ out+44[4]
# coco: output out4 = out+48[4] ^ out+52[4] ^ out+56[4]

// Stores one share of a ^ (~b & c), which is a ^ c ^ (b & c). `others` is as for dom_share.
.macro chi_share offset, a, b, c, others:vararg
        dom_share SUM, \b, \c, \others
        xor     SUM, SUM, \a
        xor     SUM, SUM, \c
        sw      SUM, \offset(OUT)
        li      SUM, 0
        nop
.endm

.macro chi index, a0, a1, a2, b0, b1, b2, c0, c1, c2
.irp mask, R01, R02, R12
        li      \mask, 0                # or one probe would see the old mask beside the new
        lw      \mask, %lo(coco_rng)(x0)
        nop
.endr
        chi_share 12*\index+0, \a0, \b0, \c0,  \c1, R01,  \c2, R02
        chi_share 12*\index+4, \a1, \b1, \c1,  \c0, R01,  \c2, R12
        chi_share 12*\index+8, \a2, \b2, \c2,  \c0, R02,  \c1, R12
.endm

        .text
        .globl  _start
_start:
        la      OUT, out
        chi     0, IN0, IN1, IN2
        chi     1, IN1, IN2, IN3
        chi     2, IN2, IN3, IN4
        chi     3, IN3, IN4, IN0
        chi     4, IN4, IN0, IN1
        ebreak

        .bss
        .balign 4
out:    .zero   60
