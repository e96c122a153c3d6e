// CRAX-S-10 (Beierle et al., CRYPTO 2020) on 32 blocks under one key. -D STEPS=N shortens it.
//
// `x` and `y` are the blocks' first and second words, and `x_out` and `y_out` those of the result.

#include "slices.inc"

#ifndef STEPS
#define STEPS 10
#endif

#define X        s0
#define Y        s1
#define STEP     s2
#define CONSTANT s3
#define KEY      s4
#define WORD     a1

rings x
rings y

# coco: secret key = key[16] ^ key+16[16]
# coco: public x = x[128]
# coco: public y = y[128]
# coco: output x_out = x[128] ^ x+128[128]
# coco: output y_out = y[128] ^ y+128[128]

.macro flipped ring, share
        addi    TO, \ring, 128 * \share
        jal     flip
.endm

// The first two words of the key in even steps, and the last two in odd ones.
.macro add_key
        andi    KEY, STEP, 1
        slli    KEY, KEY, 3
        la      TO, key
        add     KEY, KEY, TO
.irp share, 0, 1
        lw      WORD, 16 * \share(KEY)
        flipped X, \share
        lw      WORD, 16 * \share + 4(KEY)
        flipped Y, \share
.endr
.endm

.macro alzette_round p, q
        on_rings add, X, Y, \p
        on_rings mix, Y, X, \q
        mv      WORD, CONSTANT
        flipped X, 0
.endm

        .text
        .globl  _start
_start:
        la      X, x
        la      Y, y
        transposed X, 0
        transposed Y, 0
        li      STEP, 0
1:      add_key
        li      TO, STEPS
        beq     STEP, TO, 2f
        mv      WORD, STEP
        flipped X, 0
        la      TO, constants
        slli    CONSTANT, STEP, 2
        add     TO, TO, CONSTANT
        lw      CONSTANT, 0(TO)
        alzette_round 31, 24
        alzette_round 17, 17
        alzette_round 0, 31
        alzette_round 24, 16
        addi    STEP, STEP, 1
        j       1b
2:      transposed X, 0, 1
        transposed Y, 0, 1
        ebreak

// XORs WORD into each of the words whose slices of one share lie at TO.
flip:
        addi    END, TO, 128
1:      each_word lw, 4, A0, A1, B0, B1
.irp slice, A0, A1, B0, B1
        slli    T1, WORD, 31
        srai    T1, T1, 31
        xor     \slice, \slice, T1
        srli    WORD, WORD, 1
.endr
        each_word sw, 4, A0, A1, B0, B1
        addi    TO, TO, 16
        bne     TO, END, 1b
        ret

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
