// The S-boxes of dom_keccak_serial.S, from memory to memory, with five masks from coco_rng.
// -D REPEATS=N computes them N times over, with new masks.

#define SHARES_IN_MEMORY
#include "../keccak.inc"
#include "keccak_memory.inc"
#include "padding.inc"

#define COUNT   x30

# coco: secret in0 = in_0+0[4] ^ in_1+0[4]
# coco: secret in1 = in_0+4[4] ^ in_1+4[4]
# coco: secret in2 = in_0+8[4] ^ in_1+8[4]
# coco: secret in3 = in_0+12[4] ^ in_1+12[4]
# coco: secret in4 = in_0+16[4] ^ in_1+16[4]
# coco: output out0 = out_0+0[4] ^ out_1+0[4]
# coco: output out1 = out_0+4[4] ^ out_1+4[4]
# coco: output out2 = out_0+8[4] ^ out_1+8[4]
# coco: output out3 = out_0+12[4] ^ out_1+12[4]
# coco: output out4 = out_0+16[4] ^ out_1+16[4]

        .text
        .globl  _start
_start:
        lui     BASE, %hi(blank)
#ifdef REPEATS
        li      COUNT, REPEATS
again:  rewind
#endif
        move_share lw, in_0, IN0_0, IN1_0, IN2_0, IN3_0, IN4_0
        rewind
.irp mask, MASK0, MASK1, MASK2, MASK3, MASK4
        lw      \mask, FRESH            # overwrites a share in the bus buffer, as a dummy load would
.endr
        rewind
        move_share lw, in_1, IN0_1, IN1_1, IN2_1, IN3_1, IN4_1
        rewind

#include "keccak_serial.inc"

        // The store pipeline needs no flush: it keeps only bit 4, and bit 0 comes next.
        move_share sw, out_1, OUT0_1, OUT1_1, OUT2_1, OUT3_1, OUT4_1
        flush_loads 5, AT(blank)
        move_share sw, out_0, OUT0_0, OUT1_0, OUT2_0, OUT3_0, OUT4_0
#ifdef REPEATS
        addi    COUNT, COUNT, -1
        bnez    COUNT, again
#endif
        ebreak

        arrays  in_0, in_1, out_0, out_1
