// Addition of Boolean sharings in the base ISA: a Kogge-Stone adder of domain-oriented ANDs.
//
// Every AND takes a fresh mask, and so does the sum's XOR. A probe therefore sees nothing older than the last step,
// which keeps a cipher's proof linear in its length.

#define P0      x3                      // propagate
#define P1      x4
#define G0      x5                      // generate
#define G1      x6
#define PS0     x7                      // those, shifted
#define PS1     x8
#define GS0     x9
#define GS1     x10
#define Q0      x11                     // products within one share
#define Q1      x12
#define MASK_G  x13
#define MASK_P  x14

// The terms of G ^= P & G << k and P &= P << k that stay within one share. The last step needs no P.
.macro inner_terms g, p, gs, ps, q, k
        slli    \gs, \g, \k
        and     \q, \p, \gs
        xor     \g, \g, \q
.if \k < WIDTH / 2
        slli    \ps, \p, \k
        and     \q, \p, \ps
.endif
.endm

// The terms with the other share's gs and ps, which they overwrite and then clear.
.macro cross_terms g, p, gs, ps, q, k
.if \k < WIDTH / 2
        and     \ps, \ps, \p
        and     \gs, \gs, \p
        xor     \ps, \ps, MASK_P
        xor     \gs, \gs, MASK_G
        xor     \p, \q, \ps
.else
        and     \gs, \gs, \p
        xor     \gs, \gs, MASK_G
        apart
.endif
        xor     \g, \g, \gs
        li      \ps, 0
        li      \gs, 0
.endm

.macro carry_step k
        inner_terms G0, P0, GS0, PS0, Q0, \k
        draw    MASK_G
        apart
        inner_terms G1, P1, GS1, PS1, Q1, \k
.if \k < WIDTH / 2
        draw    MASK_P
.endif
        apart
        cross_terms G1, P1, GS0, PS0, Q1, \k
        cross_terms G0, P0, GS1, PS1, Q0, \k
.endm

// One share of G = a & b and P = a ^ b.
.macro first_terms g, p, t, a, b, other_b
        and     \t, \a, \other_b
        xor     \t, \t, MASK_G
        apart
        and     \g, \a, \b
        xor     \g, \g, \t
        xor     \p, \a, \b
        xor     \p, \p, MASK_P
        mv      \a, \p
        li      \t, 0
        apart
.endm

.macro add_carries a, g, gs
        slli    \gs, \g, 1
        xor     \a, \a, \gs
.endm

// a += b. At each bit position, the two must have independent masks.
.macro kogge_stone a0, a1, b0, b1
        draw    MASK_G
        draw    MASK_P
        apart
        first_terms G0, P0, PS1, \a0, \b0, \b1
        first_terms G1, P1, PS0, \a1, \b1, \b0
.irp k, 1, 2, 4, 8, 16
.if \k < WIDTH
        carry_step \k
.endif
.endr
        sharewise add_carries, \a0, \a1, G0, G1, GS0, GS1
.endm
