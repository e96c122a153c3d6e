// The block function of ChaCha20, after Bernstein (2008) and RFC 8439. See common.inc for the forms.
//
// `text` is the block counter and the nonce, and `result` is 64 bytes of key stream. ROUNDS counts double rounds.

#define FULL_ROUNDS 10
#define WIDTH   32
#include "arx.inc"

#ifndef ENCRYPT
#error ChaCha20 has no key schedule, and decrypts with the same key stream
#endif

#define A       x18, x19
#define B       x20, x21
#define C       x22, x23
#define D       x24, x25
#define COUNT   x26
#define STATE   x27
#define FROM    x28

secret_data key, 32
secret_data text, 16
shared_data state, 64
output result, state, 64

.macro mix a0, a1, b0, b1, d0, d1, bits
        add_word \a0, \a1, \b0, \b1
        xor_words \d0, \d1, \d0, \d1, \a0, \a1
        rotate_left \d0, \d1, \bits
.endm

.macro quarter_round a0, a1, b0, b1, c0, c1, d0, d1
        mix     \a0, \a1, \b0, \b1, \d0, \d1, 16
        mix     \c0, \c1, \d0, \d1, \b0, \b1, 12
        mix     \a0, \a1, \b0, \b1, \d0, \d1, 8
        mix     \c0, \c1, \d0, \d1, \b0, \b1, 7
.endm

// Words `n` and `n + 1` of the input, in C and D.
.macro input n
.if \n == 0
        constants 0x61707865, 0x3320646e
.elseif \n == 2
        constants 0x79622d32, 0x6b206574
.elseif \n < 12
        .if \n == 4
        la      FROM, key
        .endif
        access_two lw, C, D, 4*(\n-4), FROM, 32
.else
        .if \n == 12
        la      FROM, text
        .endif
        access_two lw, C, D, 4*(\n-12), FROM, 16
.endif
.endm

.macro constants c, d
        li      FROM, \c
        share_public C, FROM
        li      FROM, \d
        share_public D, FROM
.endm

#ifdef UNMASKED
// During the rounds, word n is in register n + 1.
.macro access_state operation
.irp n, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16
        \operation x\n, 4*(\n-1)(STATE)
.endr
.endm

.macro quarter a, b, c, d
        .altmacro
        in_registers %(\a+1), %(\b+1), %(\c+1), %(\d+1)
.endm

.macro in_registers a, b, c, d
        .noaltmacro
        quarter_round x\a, x0, x\b, x0, x\c, x0, x\d, x0
.endm
#else
// The shares of 16 words do not fit the registers, so each quarter round fetches its own.
.macro access_state operation
.endm

.macro access_four operation, a, b, c, d
        access_two \operation, A, B, 4*\a, STATE, 64, 4*(\b-\a)
        access_two \operation, C, D, 4*\c, STATE, 64, 4*(\d-\c)
.endm

.macro quarter a, b, c, d
        access_four lw, \a, \b, \c, \d
        quarter_round A, B, C, D
        access_four sw, \a, \b, \c, \d
.endm
#endif

        .text
        .globl  _start
_start:
        la      STATE, state
.irp n, 0, 2, 4, 6, 8, 10, 12, 14
        input   \n
        access_two sw, C, D, 4*\n, STATE, 64
.endr

        access_state lw
        li      COUNT, ROUNDS
1:      quarter 0, 4, 8, 12
        quarter 1, 5, 9, 13
        quarter 2, 6, 10, 14
        quarter 3, 7, 11, 15
        quarter 0, 5, 10, 15
        quarter 1, 6, 11, 12
        quarter 2, 7, 8, 13
        quarter 3, 4, 9, 14
        addi    COUNT, COUNT, -1
        beqz    COUNT, 2f
        j       1b                      // too far for a branch in the base ISA
2:      access_state sw
.irp n, 0, 2, 4, 6, 8, 10, 12, 14
        access_two lw, A, B, 4*\n, STATE, 64
        input   \n
        add_word A, C
        add_word B, D
        access_two sw, A, B, 4*\n, STATE, 64
.endr
        ebreak
