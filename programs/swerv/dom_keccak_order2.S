// 32 Keccak S-boxes at order 2, from memory to memory, with three shares: the domain-oriented masking of
// Gross, Schaffenrath and Mangard (2017). Each of the five ANDs draws three masks from coco_rng.
//
// out[i] = in[i] ^ (~in[i+1] & in[i+2]), with indices modulo 5.

#include "dom.inc"
#include "keccak_memory.inc"

// The three shares of each input.
#define IN0     x5, x6, x7
#define IN1     x8, x9, x10
#define IN2     x11, x12, x13
#define IN3     x14, x15, x16
#define IN4     x17, x18, x19
#define R01     x20
#define R02     x21
#define R12     x22
#define T0      x23
#define T1      x24
#define SUM     x25

# coco: secret in0 = in_0+0[4] ^ in_1+0[4] ^ in_2+0[4]
# coco: secret in1 = in_0+4[4] ^ in_1+4[4] ^ in_2+4[4]
# coco: secret in2 = in_0+8[4] ^ in_1+8[4] ^ in_2+8[4]
# coco: secret in3 = in_0+12[4] ^ in_1+12[4] ^ in_2+12[4]
# coco: secret in4 = in_0+16[4] ^ in_1+16[4] ^ in_2+16[4]
# coco: output out0 = out_0+0[4] ^ out_1+0[4] ^ out_2+0[4]
# coco: output out1 = out_0+4[4] ^ out_1+4[4] ^ out_2+4[4]
# coco: output out2 = out_0+8[4] ^ out_1+8[4] ^ out_2+8[4]
# coco: output out3 = out_0+12[4] ^ out_1+12[4] ^ out_2+12[4]
# coco: output out4 = out_0+16[4] ^ out_1+16[4] ^ out_2+16[4]

// Stores one share of a ^ (~b & c), which is a ^ c ^ (b & c). `others` is as for dom_share. The flush takes
// long enough to empty the pipeline too.
.macro chi_share address, a, b, c, others:vararg
        dom_share SUM, \b, \c, \others
        xor     SUM, SUM, \a
        xor     SUM, SUM, \c
        sw      SUM, AT(\address)
        wipe    SUM, T0, T1
        flush_store AT(blank)
.endm

.macro chi index, a0, a1, a2, b0, b1, b2, c0, c1, c2
.irp mask, R01, R02, R12
        lw      \mask, FRESH
        flush_loads 1, AT(blank)        # two masks in the bus buffer would unmask a domain's terms
.endr
        chi_share out_0+4*\index, \a0, \b0, \c0,  \c1, R01, T0,  \c2, R02, T1
        chi_share out_1+4*\index, \a1, \b1, \c1,  \c0, R01, T0,  \c2, R12, T1
        chi_share out_2+4*\index, \a2, \b2, \c2,  \c0, R02, T0,  \c1, R12, T1
.endm

        .text
        .globl  _start
_start:
        lui     BASE, %hi(blank)
        move_share lw, in_0, x5, x8, x11, x14, x17
        flush_loads 5, AT(blank)
        move_share lw, in_1, x6, x9, x12, x15, x18
        flush_loads 5, AT(blank)
        move_share lw, in_2, x7, x10, x13, x16, x19
        flush_loads 5, AT(blank)

        chi     0, IN0, IN1, IN2
        chi     1, IN1, IN2, IN3
        chi     2, IN2, IN3, IN4
        chi     3, IN3, IN4, IN0
        chi     4, IN4, IN0, IN1
        ebreak

        arrays  in_0, in_1, in_2, out_0, out_1, out_2
