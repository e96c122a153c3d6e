// Eight blocks of ChaCha20's key stream, after Bernstein (2008) and RFC 8439. -D ROUNDS=N counts double rounds.
//
// `text` is the first block's counter, and the nonce. A ring holds one row of the state: word 8 c + b is column c
// of block b. So one addition serves four quarter rounds of every block.

#include "slices.inc"

#ifndef ROUNDS
#define ROUNDS 10
#endif

#define ROW_A   s0
#define ROW_B   s1
#define ROW_C   s2
#define ROW_D   s3
#define COUNT   s4
#define INPUT   s5
#define BITS    a1

rings state, 4
rings input, 4
rings stream, 4

# coco: secret key = key[32] ^ key+32[32]
# coco: public text = text[16]
# coco: output stream = stream[512] ^ stream+512[512]

// `step` is what the first column gains from block to block.
.macro load_row row, share, source, step=0
        la      FROM, \source
        li      A1, \step
        addi    TO, INPUT, 256 * \row + 128 * \share
        jal     repeat
        addi    TO, TO, -128
        jal     transpose
.endm

.macro copy_row ring, row
        la      \ring, state + 256 * \row
        addi    COUNT, INPUT, 256 * \row
        on_rings mix, \ring, COUNT
.endm

.macro half_quarter a, b, d, bits
        on_rings add, \a, \b
        on_rings mix, \d, \a
        advance \d, 32 - \bits
.endm

.macro turned ring, columns
        andi    TO, \ring, ~255
        li      BITS, 8 * \columns
        jal     turn
.endm

// The sum goes to the input's ring, whose pointer has not moved.
.macro store_row ring, row
        addi    COUNT, INPUT, 256 * \row
        on_rings add, COUNT, \ring
        transposed COUNT, 0, 1
.irp share, 0, 1
        addi    FROM, COUNT, 128 * \share
        la      TO, stream + 16 * \row + 512 * \share
        jal     scatter
.endr
.endm

        .text
        .globl  _start
_start:
        la      INPUT, input
        load_row 1, 0, key
        load_row 1, 1, key + 32
        load_row 2, 0, key + 16
        load_row 2, 1, key + 48
        load_row 0, 0, constants
        load_row 3, 0, text, 1
        copy_row ROW_A, 0
        copy_row ROW_B, 1
        copy_row ROW_C, 2
        copy_row ROW_D, 3

        li      COUNT, 2 * ROUNDS
1:      half_quarter ROW_A, ROW_B, ROW_D, 16
        half_quarter ROW_C, ROW_D, ROW_B, 12
        half_quarter ROW_A, ROW_B, ROW_D, 8
        half_quarter ROW_C, ROW_D, ROW_B, 7
        turned  ROW_C, 2
        andi    TO, COUNT, 1
        bnez    TO, 2f
        turned  ROW_B, 1                // to the diagonals
        turned  ROW_D, 3
        j       3f
2:      turned  ROW_B, 3                // and back
        turned  ROW_D, 1
3:      addi    COUNT, COUNT, -1
        bnez    COUNT, 1b

        store_row ROW_A, 0
        store_row ROW_B, 1
        store_row ROW_C, 2
        store_row ROW_D, 3
        ebreak

// Writes each of the four words at FROM eight times to TO. The first grows by A1 each time.
repeat:
        addi    END, TO, 128
1:      lw      A0, 0(FROM)
.irp block, 0, 1, 2, 3, 4, 5, 6, 7
        sw      A0, 4 * \block(TO)
        add     A0, A0, A1
.endr
        li      A1, 0
        addi    FROM, FROM, 4
        addi    TO, TO, 32
        bne     TO, END, 1b
        ret

// Copies one share of a row from FROM to its places in the eight blocks at TO.
scatter:
        addi    END, FROM, 32
1:
.irp column, 0, 1, 2, 3
        lw      A0, 32 * \column(FROM)
        sw      A0, 4 * \column(TO)
.endr
        addi    FROM, FROM, 4
        addi    TO, TO, 64
        bne     FROM, END, 1b
        ret

// Rotates each slice of the ring at TO right by BITS, which moves the columns.
turn:
        addi    END, TO, 256
        neg     T2, BITS
1:      each_word lw, 4, A0, A1, B0, B1
.irp slice, A0, A1, B0, B1
        sll     T1, \slice, T2
        srl     \slice, \slice, BITS
        or      \slice, \slice, T1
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
key:    .zero   64
text:   .zero   16
constants:
        .ascii  "expand 32-byte k"
