// Additions, rotations and XORs of words, in each of the three forms.
//
// A word is a pair of registers, passed as two operands. Unmasked code uses only the first. Words lie in x18 to x31,
// and T is scratch. The base ISA's adder takes x3 to x14. A cipher defines WIDTH, its word size, as 16 or 32.
// The bits above a word of 16 bits hold junk, which never reaches the bits below.

#include "common.inc"

#define T       x30, x31
#define T0      x30
#define T1      x31

#if WIDTH == 16
#define LOAD    lhu
#define STORE   sh
#else
#define LOAD    lw
#define STORE   sw
#endif

// Keeps the instruction before it from being seen with the one after it.
.macro apart
#ifndef UNMASKED
        nop
#endif
.endm

// Loads or stores two neighbouring words of a value of `bytes` bytes. Each word's shares are kept apart by the other's,
// unless the two are halves of one word of memory.
.macro access_two operation, a0, a1, b0, b1, offset, base, bytes, size=WIDTH/8
        \operation \a0, \offset(\base)
        \operation \b0, \offset+\size(\base)
#ifndef UNMASKED
.if \size == 2
        apart
.endif
        \operation \a1, \offset+\bytes(\base)
        \operation \b1, \offset+\bytes+\size(\base)
#endif
.endm

// Only in masked code: an access to a word's share 1.
.macro access_share1 operation, a0, a1, offset, base, bytes
#ifndef UNMASKED
        \operation \a1, \offset+\bytes(\base)
#endif
.endm

.macro access_share0 operation, a0, a1, offset, base
        \operation \a0, \offset(\base)
.endm

// Runs a macro or an instruction on each share of its words.
.macro sharewise operation, d0, d1, a0, a1, b0, b1
        \operation \d0, \a0, \b0
#ifdef BASE
        apart
        \operation \d1, \a1, \b1
        apart
#endif
.endm

// d = a ^ b
.macro xor_words d0, d1, a0, a1, b0, b1
#ifdef EXTENSION
        mask.b.xor \d0, \a0, \b0
#else
        sharewise xor, \d0, \d1, \a0, \a1, \b0, \b1
#endif
.endm

// a ^= a public register
.macro xor_public a0, a1, public
        xor     \a0, \a0, \public
#ifdef BASE
        apart
#endif
.endm

// d = a
.macro copy_word d0, d1, a0, a1
#ifdef EXTENSION
        mask.b.remask \d0, \a0
#else
        sharewise xor, \d0, \d1, \a0, \a1, x0, x0
#endif
.endm

// d = a public register
.macro share_public d0, d1, public
#if defined(EXTENSION)
        mask.b.mask \d0, \public
#elif defined(BASE)
        draw    \d1
        apart
        xor     \d0, \d1, \public
        apart
#else
        mv      \d0, \public
#endif
.endm

.macro rotate_share a, t, bits
#if WIDTH == 16
        slli    \t, \a, 16
        srli    \t, \t, 16 + (\bits)
#else
        srli    \t, \a, \bits
#endif
        slli    \a, \a, WIDTH - (\bits)
        xor     \a, \a, \t
.endm

.macro rotate_right a0, a1, bits
#ifndef EXTENSION
        sharewise rotate_share, \a0, \a1, T0, T1, \bits, \bits
#elif WIDTH == 16
        mask.b.slli T0, \a0, 16
        mask.b.srli T0, T0, 16 + (\bits)
        mask.b.slli \a0, \a0, 16 - (\bits)
        mask.b.xor \a0, \a0, T0
#else
        mask.b.rori \a0, \a0, \bits
#endif
.endm

.macro rotate_left a0, a1, bits
        rotate_right \a0, \a1, WIDTH-\bits
.endm

#ifdef BASE
#include "kogge_stone.inc"
#endif

// a += b
.macro add_word a0, a1, b0, b1
#if defined(EXTENSION)
        mask.b.add \a0, \a0, \b0
#elif defined(BASE)
        kogge_stone \a0, \a1, \b0, \b1
#else
        add     \a0, \a0, \b0
#endif
.endm

// a -= b
.macro subtract_word a0, a1, b0, b1
#if defined(EXTENSION)
        mask.b.sub \a0, \a0, \b0
#elif defined(BASE)
        not     \a0, \a0                // a - b = ~(~a + b)
        kogge_stone \a0, \a1, \b0, \b1
        not     \a0, \a0
        apart
#else
        sub     \a0, \a0, \b0
#endif
.endm
