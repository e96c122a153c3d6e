// One butterfly of ML-KEM's number-theoretic transform (FIPS 203), in place, on two arithmetic shares:
// (a, b) becomes (a + ZETA * b, a - ZETA * b) modulo 3329. `-D ZETA=N` chooses the twiddle factor.
//
// The butterfly is linear, so it runs on each share alone and needs no mask (Reparaz, Sinha Roy, Vercauteren
// and Verbauwhede, 2015). The product is reduced by Montgomery's method (1985). Nothing branches on a share.

#ifndef ZETA
#define ZETA    1729
#endif
#if ZETA < 0 || ZETA >= 3329
#error ZETA must be between 0 and 3328
#endif

#define Q       x5
#define Q_INV   x6
#define TWIDDLE x7
#define SHARE   x8
#define A       x9
#define B       x10
#define SUM     x11
#define TEMP    x12

# coco: secret a = share0+0[2] + share1+0[2] mod 3329 as u16
# coco: secret b = share0+2[2] + share1+2[2] mod 3329 as u16
# coco: output sum = share0+0[2] + share1+0[2] mod 3329 as u16
# coco: output difference = share0+2[2] + share1+2[2] mod 3329 as u16

// Takes a value from [-q, q) to [0, q).
.macro add_q_if_negative value
        srai    TEMP, \value, 31
        and     TEMP, TEMP, Q
        add     \value, \value, TEMP
.endm

.macro butterfly share
        la      SHARE, \share
        lhu     A, 0(SHARE)
        lhu     B, 2(SHARE)

        mul     B, B, TWIDDLE
        mul     TEMP, B, Q_INV
        srli    TEMP, TEMP, 16          # B / q modulo 2^16
        mul     TEMP, TEMP, Q
        sub     B, B, TEMP              # a multiple of 2^16
        srai    B, B, 16
        add_q_if_negative B             # ZETA * b

        add     SUM, A, B
        sub     SUM, SUM, Q
        add_q_if_negative SUM
        sub     A, A, B
        add_q_if_negative A
        sh      SUM, 0(SHARE)
        sh      A, 2(SHARE)
.endm

        .text
        .globl  _start
_start:
        li      Q, 3329
        li      Q_INV, 62209 << 16      # 1 / q modulo 2^16, in the upper half
        li      TWIDDLE, (ZETA << 16) % 3329
        butterfly share0
.irp register, A, B, SUM, TEMP
        li      \register, 0            # before it takes the other share
.endr
        butterfly share1
        ebreak

        .bss
        .balign 4
share0: .zero   4                       # of a, then of b
share1: .zero   4
