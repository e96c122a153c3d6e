// One component of the three-share threshold implementation of Keccak's S-box (Bertoni, Daemen, Peeters and
// Van Assche, 2010). From two shares p and q of a row, with indices modulo 5:
//
//     y[i] = p[i] ^ (~p[i+1] & p[i+2]) ^ (p[i+1] & q[i+2]) ^ (q[i+1] & p[i+2])
//
// It never reads the third share. The three results are a correct sharing, but not a uniform one.

#define TERM x31

// The terms of p alone. TERM is overwritten first, as it still holds a product of the component before.
.macro  own_terms y0, y1, y2, y3, y4, p0, p1, p2, p3, p4
        not     TERM, \p1
        not     \y1, \p2
        not     \y2, \p3
        not     \y3, \p4
        not     \y4, \p0
        and     \y0, TERM, \p2
        and     \y1, \y1, \p3
        and     \y2, \y2, \p4
        and     \y3, \y3, \p0
        and     \y4, \y4, \p1
        xor     \y0, \y0, \p0
        xor     \y1, \y1, \p1
        xor     \y2, \y2, \p2
        xor     \y3, \y3, \p3
        xor     \y4, \y4, \p4
.endm

.macro  cross_word y, p1, p2, q1, q2
        and     TERM, \p1, \q2
        xor     \y, \y, TERM
        and     TERM, \q1, \p2
        xor     \y, \y, TERM
.endm

// Adds the terms of both shares. Each xor issues together with the next and.
.macro  cross_terms y0, y1, y2, y3, y4, p0, p1, p2, p3, p4, q0, q1, q2, q3, q4
        cross_word \y0, \p1, \p2, \q1, \q2
        cross_word \y1, \p2, \p3, \q2, \q3
        cross_word \y2, \p3, \p4, \q3, \q4
        cross_word \y3, \p4, \p0, \q4, \q0
        cross_word \y4, \p0, \p1, \q0, \q1
.endm
