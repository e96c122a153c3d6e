// Speck64/128, after Beaulieu, Shors, Smith, Treatman-Clark, Weeks and Wingers (2013). See common.inc for the defines.
//
// Words are little-endian. The key is k0, l0, l1, l2, and a block is y, x.

#define FULL_ROUNDS 27
#define WIDTH   32
#include "arx.inc"

#define KEY_BYTES 108

#define COUNT   x15
#define AT      x16
#define END     x17
#define X       x18, x19
#define Y       x20, x21
#define K       x22, x23
#define L       x24, x25

secret_data key, 16
secret_data text, 8
shared_data round_keys, KEY_BYTES
#ifdef SCHEDULE
output result, round_keys, KEY_BYTES
#else
shared_data block, 8
output result, block, 8
#endif

// A round of the key schedule. It stores the round key that it starts from.
.macro expand l0, l1
        access_share0 sw, K, 0, AT
        rotate_right \l0, \l1, 8
        access_share1 sw, K, 0, AT, KEY_BYTES
        beq     AT, END, scheduled
        add_word \l0, \l1, K
        xor_public \l0, \l1, COUNT
        addi    COUNT, COUNT, 1
        addi    AT, AT, 4
        rotate_left K, 3
        xor_words K, K, \l0, \l1
.endm

        .text
        .globl  _start
_start:
        la      AT, key
        access_two lw, K, X, 0, AT, 16
        access_two lw, Y, L, 8, AT, 16
        la      AT, round_keys
        addi    END, AT, 4 * (ROUNDS - 1)
        li      COUNT, 0
1:      expand  X
        expand  Y
        expand  L
        j       1b
        apart
        apart
scheduled:

#ifndef SCHEDULE
        la      COUNT, text
        access_two lw, Y, X, 0, COUNT, 8
#ifdef ENCRYPT
        la      AT, round_keys
        addi    END, END, 4
1:      access_share0 lw, K, 0, AT
        rotate_right X, 8
        access_share1 lw, K, 0, AT, KEY_BYTES
        addi    AT, AT, 4
        add_word X, Y
        xor_words X, X, K
        rotate_left Y, 3
        xor_words Y, Y, X
#else
        addi    END, END, -4 * ROUNDS
1:      access_share0 lw, K, 0, AT
        xor_words Y, Y, X
        access_share1 lw, K, 0, AT, KEY_BYTES
        addi    AT, AT, -4
        rotate_right Y, 3
        xor_words X, X, K
        subtract_word X, Y
        rotate_left X, 8
#endif
        bne     AT, END, 1b
        la      AT, block
        access_two sw, Y, X, 0, AT, 8
#endif
        ebreak
