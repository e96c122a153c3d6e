// SM4, as in GB/T 32907-2016. See common.inc for the defines.
//
// The key and the blocks are strings of bytes. The round keys are little-endian words.

#define FULL_ROUNDS 32
#include "field.inc"

#define KEY_BYTES 128

secret_data key, 16
secret_data text, 16
shared_data round_keys, KEY_BYTES
#ifdef SCHEDULE
output result, round_keys, KEY_BYTES
#else
shared_data block, 16
output result, block, 16
#endif

// Each matrix includes a change between SM4's field and that of AES.
        .text
define_sbox sbox, 0x08c52edc9f85308c, 0x3e, 0xeb117f558a7423cb, 0xd3

.macro swap_bytes share, a, b, c, d, x
        li      MASK, 0xff00ff00
.irp word, \a, \b, \c, \d
        rotate_word U, \word, 24
        rotate_word \word, \word, 8
        xor_word \word, \word, U
        select_word \word, \word
        xor_word \word, \word, U
.endr
.endm

.macro add_constant share0, share1, constant
        li      PUBLIC, \constant
        xor     \share0, \share0, PUBLIC
.endm

.macro gather share, a, b, c, d, x
        xor_word \x, \b, \c
        xor_word \x, \x, \d
.endm

// Adds x and its rotations to the left to the first word.
.macro diffuse a, x, rotations:vararg
        xor_word \a, \a, \x
.irp bits, \rotations
        rotate_word T, \x, (32 - \bits)
        xor_word \a, \a, T
.endr
.endm

.macro diffuse_key share, a, b, c, d, x
        diffuse \a, \x, 13, 23
.endm

.macro diffuse_text share, a, b, c, d, x
        diffuse \a, \x, 2, 10, 18, 24
.endm

// The first word becomes the last.
.macro advance share, a, b, c, d, x
        move_word \x, \a
        move_word \a, \b
        move_word \b, \c
        move_word \c, \d
        move_word \d, \x
.endm

.macro store_round_key share, a, b, c, d, x
        sw      \d, \share * KEY_BYTES(AT)
.endm

.macro add_round_key share, a, b, c, d, x
        lw      T, \share * KEY_BYTES(AT)
        xor     \x, \x, T
.endm

.macro store_reversed share, a, b, c, d, x
        store_block \share, \d, \c, \b, \a
.endm

        .globl  _start
_start:
        prepare
        use_sbox sbox
        la      AT, key
        each_share load_block
        linear  swap_bytes
        add_constant A, 0xa3b1bac6
        add_constant B, 0x56aa3350
        add_constant C, 0x677d9197
        add_constant D, 0xb27022dc
        la      AT, round_keys
        addi    END, AT, 4 * ROUNDS
        li      ROUND_CONSTANT, 0x00070e15
expand:
        linear  gather
        xor     x16, x16, ROUND_CONSTANT
        substitute sbox, X
        linear  diffuse_key
        linear  advance
        each_share store_round_key

        // Each byte grows by 28. The top bits stay out of the sum, so that no carry leaves its byte.
        li      MASK, 0x80 * EACH_BYTE
        and     MASK, MASK, ROUND_CONSTANT
        xor     ROUND_CONSTANT, ROUND_CONSTANT, MASK
        li      PUBLIC, 28 * EACH_BYTE
        add     ROUND_CONSTANT, ROUND_CONSTANT, PUBLIC
        xor     ROUND_CONSTANT, ROUND_CONSTANT, MASK
        addi    AT, AT, 4
        bne     AT, END, expand

#ifndef SCHEDULE
        la      AT, text
        each_share load_block
        linear  swap_bytes
#ifdef ENCRYPT
#define STEP    4
        addi    AT, END, -4 * ROUNDS
#else
#define STEP    -4
        addi    AT, END, STEP
        addi    END, AT, STEP * ROUNDS
#endif
round:
        linear  gather
        each_share add_round_key
        substitute sbox, X
        linear  diffuse_text
        linear  advance
        addi    AT, AT, STEP
        bne     AT, END, round

        linear  swap_bytes
        la      AT, block
        each_share store_reversed
#endif
        ebreak
