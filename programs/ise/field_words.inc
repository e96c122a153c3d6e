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
