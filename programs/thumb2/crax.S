// CRAX-S-10 (Beierle et al., CRYPTO 2020) in Thumb-2, on 32 blocks under one key. -D STEPS=N shortens it.
//
// `x` and `y` are the blocks' first and second words, and `x_out` and `y_out` those of the result.
//
// Each full adder refreshes its operands. With -D REFRESH=0 none does, and the blocks are masked once, at the start.

#include "slices.inc"

#ifndef STEPS
#define STEPS 10
#endif

#define WORD    r1
#define STEP    r10

ring x
ring y

@ coco: secret key = key[16] ^ key+16[16]
@ coco: public x = x[128]
@ coco: public y = y[128]
@ coco: output x_out = x[128] ^ x+128[128]
@ coco: output y_out = y[128] ^ y+128[128]

// XORs a word of the key into a ring. Odd steps take the word that lies eight bytes further.
.macro add_key ring, offset
.irp key_share, 0, 1
        and     WORD, STEP, #1
        ldr     TO, =key + 16 * \key_share + \offset
        ldr     WORD, [TO, WORD, lsl #3]
        on_shares flip, \ring, \key_share
.endr
.endm

.macro alzette_round p, q
        on_rings add, x, y, \p
        on_rings mix, y, x, \q
        ldr     TO, =constants
        ldr     WORD, [TO, STEP, lsl #2]
        on_shares flip, x, 0
.endm

        .text
        .globl  _start
        .thumb_func
_start:
        on_shares transpose, x, 0
        on_shares transpose, y, 0
#if !REFRESH
        on_shares mask, x, 0
        on_shares mask, y, 0
#endif
        mov     STEP, #0
1:      add_key x, 0
        add_key y, 4
        cmp     STEP, #STEPS
        beq     2f
        mov     WORD, STEP
        on_shares flip, x, 0
        alzette_round 31, 24
        alzette_round 17, 17
        alzette_round 0, 31
        alzette_round 24, 16
        add     STEP, STEP, #1
        b       1b
2:      on_shares transpose, x, 0, 1
        on_shares transpose, y, 0, 1
        bkpt

// XORs WORD into each of the words whose slices of one share lie at TO.
        .thumb_func
flip:
1:      ldm     TO, {r2-r9}
.irp slice, r2, r3, r4, r5, r6, r7, r8, r9
        ror     WORD, WORD, #1
        eor     \slice, \slice, WORD, asr #31
.endr
        stm     TO!, {r2-r9}
        repeat_from 1b
        bx      lr

#if !REFRESH
// Masks the ring at TO. The key's shares cannot do that, since all 32 bits of a slice would get the same mask.
        .thumb_func
mask:
        ldr     RNG, =coco_rng
1:      ldr     r2, [RNG]
        ldr     r3, [TO]
        eor     r3, r3, r2
        str     r2, [TO, #128]
        str     r3, [TO], #4
        repeat_from 1b
        bx      lr
#endif

        define_add
        define_mix
        define_transpose

        .data
        .balign 4
key:    .zero   32
constants:
.rept 2
        .word   0xb7e15162, 0xbf715880, 0x38b4da56, 0x324e7738, 0xbb1185eb
.endr
