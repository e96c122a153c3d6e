// What AES and SM4 share: a state of four words, and S-boxes that invert each byte of a word in GF(256).
//
// A pair is written as both its registers. The unmasked form uses only the first. Linear steps are written once,
// with the macros NAME_word on first registers: the extension then works on pairs, and the base ISA on each share.

#include "common.inc"

#define AT      x5
#define END     x3
#define ROUND_CONSTANT x4
#define PUBLIC  x2              // for a moment only; even, like the share that it is added to
#define MASK    x6              // x7 stays zero, so that the extension can read it as a sharing

#define A       x8, x9
#define B       x10, x11
#define C       x12, x13
#define D       x14, x15
#define X       x16, x17

// Temporaries of the linear steps.
#define T       x18
#define U       x20

// Matrices over GF(2), as mask.f.aff takes them: byte i is the image of bit i.
#define IDENTITY 0x8040201008040201
#define TIMES_2  0x1b80402010080402
#define POWER_2  0x9aab6c1b40100401
#define POWER_4  0xc5b3975eab1b1001
#define POWER_16 0x6c1d914de8e45e01

#define EACH_BYTE 0x01010101

.macro separate
#ifndef UNMASKED
        nop
#endif
.endm

// Clearing shows the old value once more.
.macro clear registers:vararg
.irp register, \registers
        li      \register, 0
.endr
        separate
.endm

// Runs `step share, a, b, c, d, x` on the registers of each share in turn.
.macro each_share step
        \step   0, x8, x10, x12, x14, x16
#ifndef UNMASKED
        change_share
        \step   1, x9, x11, x13, x15, x17
        change_share
#endif
.endm

// The same for a step that uses only the macros NAME_word, and which the extension thus runs once.
.macro linear step
#ifdef EXTENSION
        \step   0, x8, x10, x12, x14, x16
#else
        each_share \step
#endif
.endm

// Moves the state to or from AT + offset, where share 1 lies `bytes` behind share 0.
.macro access_state instruction, share, bytes, a, b, c, d
        \instruction \a, \share * \bytes + 0(AT)
        \instruction \b, \share * \bytes + 4(AT)
        \instruction \c, \share * \bytes + 8(AT)
        \instruction \d, \share * \bytes + 12(AT)
.endm

.macro load_block share, a, b, c, d, x
        access_state lw, \share, 16, \a, \b, \c, \d
.endm

.macro store_block share, a, b, c, d, x
        access_state sw, \share, 16, \a, \b, \c, \d
.endm

// Adds a constant to each byte of the pairs.
.macro add_to_bytes byte, pairs:vararg
.if \byte
        li      PUBLIC, \byte * EACH_BYTE
        add_public \pairs
.endif
.endm

.macro add_public first, second, rest:vararg
        xor     \first, \first, PUBLIC
.ifnb \rest
        add_public \rest
.endif
.endm

// Each form supplies these:
//   prepare                                            loads its constants
//   change_share                                       comes between work on one share and on the other
//   define_sbox name, before, first, after, second     S(x) = after * inverse(before * x + first) + second
//   use_sbox name                                      loads what that S-box needs
//   substitute name, pair                              applies it to each byte
#if defined(EXTENSION)
#include "field_extension.inc"
#elif defined(BASE)
#include "field_base.inc"
#else
#include "field_unmasked.inc"
#endif
