// The S-box layer of keccak_sbox.S (Gross, Schaffenrath and Mangard, 2017), applied ITERATIONS times.
// Each iteration draws five fresh masks, and takes the last one's output as its input.

#include "keccak.inc"

#ifndef ITERATIONS
#define ITERATIONS 3
#endif
#if ITERATIONS < 1
#error ITERATIONS must be at least 1
#endif

#define COUNT   x30

// A copy left behind would meet the other share when the next layer overwrites it.
.macro move_share to, from
        or      \to, \from, x0          # unlike mv, this keeps the share out of the adder
        li      \from, 0
.endm

        .text
        .globl  _start
_start:
        li      COUNT, ITERATIONS
iterate:
        lw      MASK0, %lo(coco_rng)(x0)
        lw      MASK2, %lo(coco_rng)(x0)
        lw      MASK4, %lo(coco_rng)(x0)
        lw      MASK1, %lo(coco_rng)(x0)
        lw      MASK3, %lo(coco_rng)(x0)
#include "keccak_layer.inc"
        addi    COUNT, COUNT, -1
        beqz    COUNT, done

        move_share IN0_0, OUT0_0
        move_share IN1_0, OUT1_0
        move_share IN2_0, OUT2_0
        move_share IN3_0, OUT3_0
        move_share IN4_0, OUT4_0
        move_share IN0_1, OUT0_1
        move_share IN1_1, OUT1_1
        move_share IN2_1, OUT2_1
        move_share IN3_1, OUT3_1
        move_share IN4_1, OUT4_1
        j       iterate
done:
        ebreak
