// Sparx-64/128, after Dinu, Perrin, Udovenko, Velichkov, Großschädl and Biryukov (2016). See common.inc for the defines.
//
// The key is eight little-endian words of 16 bits, and a block is four. ROUNDS counts steps: three rounds on each
// half of the block, and the linear layer.

#define FULL_ROUNDS 8
#define WIDTH   16
#include "arx.inc"

// Of the key state k0 to k7, a subkey is k0 to k5. Its k6 and k7 are the k4 and k5 of the subkey before, so the
// key's own go in front of the first.
#define SUBKEY  12
#define KEY_BYTES 208

#define COUNT   x15
#define AT      x16
#define END     x17
#define X0      x18, x19
#define X1      x20, x21
#define X2      x22, x23
#define X3      x24, x25
#define U       x26, x27
#define V       x28, x29

secret_data key, 16
secret_data text, 8
shared_data subkeys, KEY_BYTES
#ifdef SCHEDULE
output result, subkeys, KEY_BYTES
#else
shared_data block, 8
output result, block, 8
#endif

.macro speckey a0, a1, b0, b1
        rotate_right \a0, \a1, 7
        add_word \a0, \a1, \b0, \b1
        rotate_left \b0, \b1, 2
        xor_words \b0, \b1, \b0, \b1, \a0, \a1
.endm

.macro inverse_speckey a0, a1, b0, b1
        xor_words \b0, \b1, \b0, \b1, \a0, \a1
        rotate_right \b0, \b1, 2
        subtract_word \a0, \a1, \b0, \b1
        rotate_left \a0, \a1, 7
.endm

.macro add_key a0, a1, b0, b1, offset
        access_two lhu, U, V, \offset, AT, KEY_BYTES
        xor_words \a0, \a1, \a0, \a1, U
        xor_words \b0, \b1, \b0, \b1, V
.endm

.macro whiten
        add_key X0, X1, 0
        add_key X2, X3, 4
.endm

// With w = rol(a ^ b, 8), (a, b, c, d) becomes (c ^ a ^ w, d ^ b ^ w, a, b). Swapping the halves gives the inverse.
.macro linear_layer a0, a1, b0, b1, c0, c1, d0, d1
        xor_words V, \a0, \a1, \b0, \b1
        rotate_left V, 8
        xor_words U, V, \c0, \c1
        xor_words V, V, \d0, \d1
        copy_word \c0, \c1, \a0, \a1
        copy_word \d0, \d1, \b0, \b1
        xor_words \a0, \a1, \a0, \a1, U
        xor_words \b0, \b1, \b0, \b1, V
.endm

        .text
        .globl  _start
_start:
        la      COUNT, key
        la      AT, subkeys + 4
        access_two lw, X0, X1, 0, COUNT, 16, 4
        access_two lw, X2, X3, 8, COUNT, 16, 4
        access_two sw, X3, X0, -4, AT, KEY_BYTES, 4
        access_two sw, X1, X2, 4, AT, KEY_BYTES, 4
        addi    END, AT, 2 * SUBKEY * ROUNDS
        li      COUNT, 0
1:      access_two lhu, X0, X1, 0, AT, KEY_BYTES
        access_two lhu, X2, X3, 4, AT, KEY_BYTES
        access_two lhu, U, V, -4, AT, KEY_BYTES
        addi    COUNT, COUNT, 1
        addi    AT, AT, SUBKEY
        share_public T, COUNT
        add_word V, T
        speckey X0, X1
        add_word X2, X0
        add_word X3, X1
        access_two sh, U, V, 0, AT, KEY_BYTES
        access_two sh, X0, X1, 4, AT, KEY_BYTES
        access_two sh, X2, X3, 8, AT, KEY_BYTES
        bne     AT, END, 1b

#ifndef SCHEDULE
        la      COUNT, text
        access_two lhu, X0, X1, 0, COUNT, 8
        access_two lhu, X2, X3, 4, COUNT, 8
#ifdef ENCRYPT
        la      AT, subkeys + 4
1:
.irp offset, 0, 4, 8
        add_key X0, X1, \offset
        speckey X0, X1
        add_key X2, X3, SUBKEY+\offset
        speckey X2, X3
.endr
        linear_layer X0, X1, X2, X3
        addi    AT, AT, 2 * SUBKEY
        bne     AT, END, 1b
        apart
        whiten
#else
        whiten
        la      END, subkeys + 4
1:      addi    AT, AT, -2 * SUBKEY
        linear_layer X2, X3, X0, X1
.irp offset, 8, 4, 0
        inverse_speckey X0, X1
        add_key X0, X1, \offset
        inverse_speckey X2, X3
        add_key X2, X3, SUBKEY+\offset
.endr
        bne     AT, END, 1b
#endif
        la      AT, block
        access_two sh, X0, X1, 0, AT, 8
        access_two sh, X2, X3, 4, AT, 8
#endif
        ebreak
