// Linear operations on one register of the base ISA: an unmasked word, or one share.

#define SPARE   x22
#define HIGH_BITS x30
#define LOW_BITS x31

.macro prepare
        li      LOW_BITS, EACH_BYTE
        slli    HIGH_BITS, LOW_BITS, 7
.endm

.macro move_word to, from
        mv      \to, \from
.endm

.macro xor_word to, a, b
        xor     \to, \a, \b
.endm

// Keeps the bits of MASK.
.macro select_word to, from
        and     \to, \from, MASK
.endm

// To the right.
.macro rotate_word to, from, bits
        srli    SPARE, \from, \bits
        slli    \to, \from, 32 - (\bits)
        xor     \to, \to, SPARE
.endm

// Multiplies each byte by 2, with the help of T. A top bit comes back as 0x1b, which is 0x18 + 0x03.
.macro double_word word
        and     SPARE, \word, HIGH_BITS
        xor     \word, \word, SPARE
        slli    \word, \word, 1
        srli    T, SPARE, 1
        xor     SPARE, SPARE, T
        srli    T, SPARE, 3
        xor     \word, \word, T
        srli    T, SPARE, 6
        xor     \word, \word, T
.endm

// A matrix times each byte of a word. Each diagonal of the matrix is a shift and a mask.
.macro transform_share to, from, matrix
        li      U, 0
.irp shift, -7, -6, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 7
        .set    diagonal, 0
  .irp bit, 0, 1, 2, 3, 4, 5, 6, 7
        .set    diagonal, diagonal | ((\matrix >> (8 * \bit)) & 0xff & (1 << (8 + \bit + \shift) >> 8))
  .endr
  .if diagonal
        li      PUBLIC, diagonal * EACH_BYTE
    .if \shift < 0
        srli    T, \from, -(\shift)
    .else
        slli    T, \from, \shift
    .endif
        and     T, T, PUBLIC
        xor     U, U, T
  .endif
.endr
        mv      \to, U
#ifdef BASE
        clear   T, U
#endif
.endm

// Adds each byte of `multiple` to the sum if that byte of `factor` has the bit set.
.macro add_term sum, multiple, factor, bit, bits, term
.if \bit
        srli    \bits, \factor, \bit
        and     \bits, \bits, LOW_BITS
.else
        and     \bits, \factor, LOW_BITS
.endif
        slli    \term, \bits, 8
        sub     \bits, \term, \bits
.if \bit
        and     \term, \bits, \multiple
        xor     \sum, \sum, \term
.else
        and     \sum, \bits, \multiple
.endif
.endm
