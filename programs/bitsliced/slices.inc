// 32 masked words at once, bit by bit, with the full adder of Pozzobon, Renner, Mottok and Matoušek.
//
// A *ring* holds them in 256 aligned bytes: 32 slices of share 0, and then those of share 1. Slice i has bit i of
// every word. A pointer to a ring names the slice of bit 0 and wraps around, so a rotation only moves the pointer.
//
// This code is masked value by value. `coco fix` fits it to a core. The routines keep s0 to s7.

#ifndef REFRESH
#define REFRESH 1
#endif

#define TO      a0                      // pointers to rings
#define FROM    a1
#define END     a2

#define A0      a3
#define A1      a4
#define B0      a5
#define B1      a6
#define C0      a7
#define C1      t0
#define T1      t1
#define T2      t2
#define T3      t3
#define T4      t4
#define T5      t5
#define T6      t6
#define T7      s8
#define T8      s9
#define MASK_A  s10
#define MASK_B  s11

.macro rings name, count=1
        .pushsection .bss
        .balign 256
\name:  .zero   256 * \count
        .popsection
.endm

// Rotates the words right.
.macro advance pointer, bits=1
        addi    \pointer, \pointer, 4 * (\bits)
        andi    \pointer, \pointer, ~128
.endm

.macro draw mask
        lw      \mask, %lo(coco_rng)(zero)
.endm

// On the ring `to`, and on the ring `from` rotated right by `bits`.
.macro on_rings routine, to, from, bits=0
        mv      TO, \to
        mv      FROM, \from
.if \bits
        advance FROM, \bits
.endif
        jal     \routine
.endm

// (B0, T6) = A ^ B ^ C, and C becomes the carry. The paper's T4 & ~T2 is T4 & T6, so RV32I needs no NOT.
.macro full_adder
        xor     T1, A1, C1
        xor     T2, C0, T1
        xor     T3, A1, B1
        xor     T4, A0, B1
        xor     T5, A1, B0
        xor     T6, T4, T2
        and     T7, T5, T2
        and     T8, T4, T6
        or      T3, T3, A0
        and     T5, A0, B0
        xor     C0, T3, T5
        xor     C1, T8, T7
.endm

// TO += FROM. The sum keeps the mask of TO, so without REFRESH that word must never meet the sum again.
.macro define_add
add:
        mv      END, TO
        li      C0, 0
        li      C1, 0
1:      lw      A0, 0(FROM)
        lw      B0, 0(TO)
#if REFRESH
        draw    MASK_B
        draw    MASK_A
        xor     B0, B0, MASK_B
        xor     A0, A0, MASK_A
        sw      B0, 0(TO)
#endif
        lw      A1, 128(FROM)
        lw      B1, 128(TO)
#if REFRESH
        xor     A1, A1, MASK_A
        xor     B1, B1, MASK_B
#endif
        advance FROM
        full_adder
        sw      T6, 128(TO)
        advance TO
        bne     TO, END, 1b
        ret
.endm

// TO ^= FROM
.macro define_mix
mix:
        mv      END, TO
1:      lw      A0, 0(FROM)
        lw      B0, 0(TO)
        xor     B0, B0, A0
        sw      B0, 0(TO)
        lw      A1, 128(FROM)
        lw      B1, 128(TO)
        xor     B1, B1, A1
        sw      B1, 128(TO)
        advance FROM
        advance TO
        bne     TO, END, 1b
        ret
.endm

// Exchanges the bits of `high` that are in `mask` with those of `low` that lie `distance` above them.
.macro exchange low, high, distance, mask
        srli    T5, \low, \distance
        xor     T5, T5, \high
        and     T5, T5, \mask
        xor     \high, \high, T5
        slli    T5, T5, \distance
        xor     \low, \low, T5
.endm

.macro each_word operation, stride, first, others:vararg
        .set    offset, 0
.irp word, \first, \others
        \operation \word, offset(TO)
        .set    offset, offset + \stride
.endr
.endm

// Transposes the 32 words at TO, which are one share of a ring.
.macro define_transpose
transpose:
        li      T6, 0x55555555
        li      T7, 0x33333333
        li      T8, 0x0f0f0f0f
        addi    END, TO, 128
1:      each_word lw, 4, A0, A1, B0, B1, T1, T2, T3, T4
        exchange A0, A1, 1, T6
        exchange B0, B1, 1, T6
        exchange T1, T2, 1, T6
        exchange T3, T4, 1, T6
        exchange A0, B0, 2, T7
        exchange A1, B1, 2, T7
        exchange T1, T3, 2, T7
        exchange T2, T4, 2, T7
        exchange A0, T1, 4, T8
        exchange A1, T2, 4, T8
        exchange B0, T3, 4, T8
        exchange B1, T4, 4, T8
        each_word sw, 4, A0, A1, B0, B1, T1, T2, T3, T4
        addi    TO, TO, 32
        bne     TO, END, 1b

        li      T6, 0x00ff00ff
        li      T7, 0x0000ffff
        addi    TO, TO, -128
        addi    END, TO, 32
2:      each_word lw, 32, A0, A1, B0, B1
        exchange A0, A1, 8, T6
        exchange B0, B1, 8, T6
        exchange A0, B0, 16, T7
        exchange A1, B1, 16, T7
        each_word sw, 32, A0, A1, B0, B1
        addi    TO, TO, 4
        bne     TO, END, 2b
        ret
.endm

// Between words and slices, either way.
.macro transposed ring, shares:vararg
.irp share, \shares
        addi    TO, \ring, 128 * \share
        jal     transpose
.endr
.endm
