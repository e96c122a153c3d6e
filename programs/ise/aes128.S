// AES-128, as in FIPS 197. See common.inc for the defines. With ROUNDS=N, round N is the one without MixColumns.
//
// The state's words are its columns, with row 0 in the lowest byte.

#define FULL_ROUNDS 10
#include "field.inc"

#define KEY_BYTES 176

secret_data key, 16
secret_data text, 16
shared_data round_keys, KEY_BYTES
#ifdef SCHEDULE
output result, round_keys, KEY_BYTES
#else
shared_data block, 16
output result, block, 16
#endif

        .text
define_sbox sbox, IDENTITY, 0, 0x8fc7e3f1f87c3e1f, 0x63
#ifdef DECRYPT
define_sbox inverse_sbox, 0x259249a45229944a, 0x05, IDENTITY, 0
#endif

.macro store_round_key share, a, b, c, d, x
        access_state sw, \share, KEY_BYTES, \a, \b, \c, \d
.endm

.macro rotate_last_column share, a, b, c, d, x
        rotate_word \x, \d, 8
.endm

.macro next_round_key share, a, b, c, d, x
        xor_word \a, \a, \x
        xor_word \b, \b, \a
        xor_word \c, \c, \b
        xor_word \d, \d, \c
.endm

.macro add_key_words first, second, offset
        lw      T, \offset(AT)
        lw      U, \offset + 4(AT)
        xor     \first, \first, T
        xor     \second, \second, U
.endm

.macro add_round_key share, a, b, c, d, x
        add_key_words \a, \b, (\share * KEY_BYTES)
        add_key_words \c, \d, (\share * KEY_BYTES + 8)
.endm

.macro sub_bytes name
        substitute \name, A
        substitute \name, B
        substitute \name, C
        substitute \name, D
.endm

// Two columns exchange the rows in MASK.
.macro exchange first, second
        xor_word T, \first, \second
        select_word T, T
        xor_word \first, \first, T
        xor_word \second, \second, T
.endm

// Once neighbours have exchanged their odd rows, every byte is in its place or two columns from it.
.macro shift_rows share, a, b, c, d, x
        li      MASK, 0xff00ff00
        exchange \a, \b
        exchange \c, \d
        li      MASK, 0xffff0000
#ifdef DECRYPT
        exchange \b, \d
        li      MASK, 0x00ffff00
        exchange \a, \c
#else
        exchange \a, \c
        li      MASK, 0x00ffff00
        exchange \b, \d
#endif
.endm

.macro mix_column column
#ifdef DECRYPT
        // The inverse is MixColumns after a product with 4y^2 + 5.
        rotate_word U, \column, 16
        xor_word U, U, \column
        double_word U
        double_word U
        xor_word \column, \column, U
#endif
        rotate_word U, \column, 8
        xor_word \column, \column, U
        rotate_word T, \column, 16
        xor_word U, U, T
        double_word \column
        xor_word \column, \column, U
.endm

.macro mix_columns share, a, b, c, d, x
.irp column, \a, \b, \c, \d
        mix_column \column
.endr
.endm

        .globl  _start
_start:
        prepare
        use_sbox sbox
        la      AT, key
        each_share load_block
        la      AT, round_keys
        addi    END, AT, 16 * ROUNDS
        li      ROUND_CONSTANT, 1
expand:
        each_share store_round_key
        beq     AT, END, scheduled
        addi    AT, AT, 16
        linear  rotate_last_column
        substitute sbox, X
        xor     x16, x16, ROUND_CONSTANT
        andi    PUBLIC, ROUND_CONSTANT, 0x80
        slli    ROUND_CONSTANT, ROUND_CONSTANT, 1
        beqz    PUBLIC, 1f
        xori    ROUND_CONSTANT, ROUND_CONSTANT, 0x11b
1:      linear  next_round_key
        j       expand
scheduled:

#ifndef SCHEDULE
        la      AT, text
        each_share load_block
#ifdef ENCRYPT
        la      AT, round_keys
        each_share add_round_key
round:
        addi    AT, AT, 16
        sub_bytes sbox
        linear  shift_rows
        beq     AT, END, 1f
        linear  mix_columns
1:      each_share add_round_key
        bne     AT, END, round
#else
        use_sbox inverse_sbox
        mv      AT, END
        la      END, round_keys
        each_share add_round_key
round:
        addi    AT, AT, -16
        linear  shift_rows
        sub_bytes inverse_sbox
        each_share add_round_key
        beq     AT, END, done
        linear  mix_columns
        j       round
done:
#endif
        la      AT, block
        each_share store_block
#endif
        ebreak
