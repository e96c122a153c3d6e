// 32 masked words at once, bit by bit, in Thumb-2.
//
// A *ring* holds them in 256 aligned bytes: 32 slices of share 0, and then those of share 1. Slice i has bit i of
// every word. The pointer FROM wraps around in its ring, so a rotation only changes the slice that it starts at.
//
// This code is masked value by value. `coco fix` fits it to a stronger model. The routines keep r10 and r12.

#include "full_adder.inc"

#ifndef REFRESH
#define REFRESH 1
#endif

#define TO      r0
#define FROM    r1
#define RNG     r11

        .syntax unified
        .thumb

.macro ring name
        .pushsection .bss
        .balign 256
\name:  .zero   256
        .popsection
.endm

// Calls a routine on the ring `to`, and on the ring `from` rotated right by `bits`.
.macro on_rings routine, to, from, bits=0
        ldr     TO, =\to
        ldr     FROM, =\from + 4 * \bits
        bl      \routine
.endm

.macro on_shares routine, ring, shares:vararg
.irp share, \shares
        ldr     TO, =\ring + 128 * \share
        bl      \routine
.endr
.endm

.macro advance_from
        add     FROM, FROM, #4
        bic     FROM, FROM, #128
.endm

// Goes back to the label until TO has passed all 32 slices.
.macro repeat_from label
        tst     TO, #127
        bne     \label
.endm

// Gives two shares a fresh mask. RNG must point at coco_rng.
.macro refresh share0, share1, mask
        ldr     \mask, [RNG]
        eor     \share0, \share0, \mask
        eor     \share1, \share1, \mask
.endm

// TO += FROM. The sum keeps the mask of TO, so without REFRESH the old TO must never meet the sum.
.macro define_add
        .thumb_func
add:
#if REFRESH
        ldr     RNG, =coco_rng
#endif
        mov     A0, #0
        mov     A1, #0
1:      ldr     B0, [FROM]
        ldr     C0, [TO], #4
        ldr     B1, [FROM, #128]
        ldr     C1, [TO, #124]
#if REFRESH
        refresh B0, B1, T1
        refresh C0, C1, T6
        str     C0, [TO, #-4]
#endif
        advance_from
        full_adder
        str     T6, [TO, #124]
        repeat_from 1b
        bx      lr
.endm

// TO ^= FROM
.macro define_mix
        .thumb_func
mix:
1:      ldr     r2, [FROM]
        ldr     r3, [TO]
        eor     r3, r3, r2
        str     r3, [TO], #4
        ldr     r4, [FROM, #128]
        ldr     r5, [TO, #124]
        eor     r5, r5, r4
        str     r5, [TO, #124]
        advance_from
        repeat_from 1b
        bx      lr
.endm

// Exchanges the bits of `high` that are in `mask` with those of `low` that lie `distance` above them.
.macro exchange low, high, distance, mask
        eor     r1, \high, \low, lsr #\distance
        and     r1, r1, \mask
        eor     \high, \high, r1
        eor     \low, \low, r1, lsl #\distance
.endm

// Transposes the 32 words at TO, which are one share of a ring. So it turns words into slices, and back.
.macro define_transpose
        .thumb_func
transpose:
1:      ldm     TO, {r2-r9}
        exchange r2, r3, 1, #0x55555555
        exchange r4, r5, 1, #0x55555555
        exchange r6, r7, 1, #0x55555555
        exchange r8, r9, 1, #0x55555555
        exchange r2, r4, 2, #0x33333333
        exchange r3, r5, 2, #0x33333333
        exchange r6, r8, 2, #0x33333333
        exchange r7, r9, 2, #0x33333333
        exchange r2, r6, 4, #0x0f0f0f0f
        exchange r3, r7, 4, #0x0f0f0f0f
        exchange r4, r8, 4, #0x0f0f0f0f
        exchange r5, r9, 4, #0x0f0f0f0f
        stm     TO!, {r2-r9}
        repeat_from 1b

        sub     TO, TO, #128
        movw    r6, #0xffff
2:      ldr     r2, [TO]
        ldr     r3, [TO, #32]
        ldr     r4, [TO, #64]
        ldr     r5, [TO, #96]
        exchange r2, r3, 8, #0x00ff00ff
        exchange r4, r5, 8, #0x00ff00ff
        exchange r2, r4, 16, r6
        exchange r3, r5, 16, r6
        str     r5, [TO, #96]
        str     r4, [TO, #64]
        str     r3, [TO, #32]
        str     r2, [TO], #4
        tst     TO, #31
        bne     2b
        bx      lr
.endm
