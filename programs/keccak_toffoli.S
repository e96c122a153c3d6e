// Keccak-f[1600] (Bertoni, Daemen, Peeters and Van Assche; FIPS 202) at order 1, in place, on two shares and with
// no fresh masks.
//
// Theta, rho and pi are linear, and take each share alone from `state` to `moved`. The chi of toffoli_chi.inc
// takes both back, a row at a time. Every step permutes the sharings of the state and of the random lane `guard`,
// so they are as uniform in the last round as in the first. Neither buffer keeps a value for more than a round.
//
// -D ROUNDS=N           only the last N of the 24 rounds, which is Keccak-p[1600, N]
// -D BREAK_LAST_ROUND   unmasks one word in the last round. The result stays right, but it leaks.

#ifndef ROUNDS
#define ROUNDS  24
#endif
#if ROUNDS < 1 || ROUNDS > 24
#error ROUNDS must be between 1 and 24
#endif

# coco: secret state = state[200] ^ state+200[200]
# coco: random guard[8]
# coco: output permuted = state[200] ^ state+200[200]

#define BASE    x1                      // the address of `state`
#define RC      x2                      // the address of this round's constant
#define RC_END  x3
#define IOTA    x8, x9

// Offsets from BASE.
#define SHARE1          200
#define MOVED           400
#define GUARD_OFFSET    800

#include "lanes.inc"
#include "keccak_linear.inc"
#include "toffoli_chi.inc"

.macro load_constant low, high
        lw      \low, 0(RC)
        lw      \high, 4(RC)
.endm

.macro chi_row y
        each_lane load_lane, MOVED+40*\y, A_0, B_0, C_0, D_0, E_0
        each_lane load_lane, MOVED+SHARE1+40*\y, A_1, B_1, C_1, D_1, E_1
        chi
.if \y == 0
        xor_lane A_0, IOTA
.endif
        each_lane store_lane, 40*\y, A_0, B_0, C_0, D_0, E_0
        each_lane store_lane, SHARE1+40*\y, A_1, B_1, C_1, D_1, E_1
.endm

        .text
        .globl  _start
_start:
        la      BASE, state
        la      RC_END, round_constants + 8 * 24
        addi    RC, RC_END, -8 * ROUNDS
        load_lane GUARD, GUARD_OFFSET
round:
        theta_rho_pi 0
        theta_rho_pi SHARE1
        clear_lane GUARD_1              # which the linear steps have used
        clear_lane TERM
        load_constant IOTA
        chi_row 0
        chi_row 1
        chi_row 2
        chi_row 3
        chi_row 4
        addi    RC, RC, 8
        beq     RC, RC_END, done
        j       round
done:
#ifdef BREAK_LAST_ROUND
        xor     x9, x10, x20            # unmasks the low word of lane (0, 4)
        nop
#endif
        ebreak

        .section .rodata
        .balign 4
round_constants:
        all_round_constants

        .bss
        .balign 4
state:  .zero   2 * 200
moved:  .zero   2 * 200
guard:  .zero   8
