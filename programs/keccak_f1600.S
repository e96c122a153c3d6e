// Keccak-f[1600] (Bertoni, Daemen, Peeters and Van Assche; FIPS 202) at order 1, in place, on two shares.
// `-D ROUNDS=N` runs only the last N rounds, which is Keccak-p[1600, N].
//
// Theta, rho and pi are linear, and take each share alone from `state` to `moved`. Chi takes both back, with
// the domain-oriented masking of Gross, Schaffenrath and Mangard (2017) and a fresh mask for every bit.
//
// No nop is needed: a load or store keeps its data from the instruction before it, so each one is a separator.
// No register is cleared either: where one passes from share 0 to share 1, the two values cover different
// bits of the state, or a fresh mask hides one of them.

#ifndef ROUNDS
#define ROUNDS  24
#endif
#if ROUNDS < 1 || ROUNDS > 24
#error ROUNDS must be between 1 and 24
#endif

# coco: secret state = state[200] ^ state+200[200]
# coco: output permuted = state[200] ^ state+200[200]

#define BASE    x1                      // the address of `state`
#define RC      x2                      // the address of this round's constant
#define RC_END  x3

// Offsets from BASE. Lane (x, y) of a share is at 8 * (x + 5 * y), low word first.
#define SHARE1  200
#define MOVED   400

#include "lanes.inc"
#include "keccak_linear.inc"

// ---- Chi and iota, on one word of each lane of a row. A word is a pair of registers: share 0, share 1.

#define B0      x10, x11
#define B1      x12, x13
#define B2      x14, x15
#define B3      x16, x17
#define B4      x18, x19
#define SUM0    x4
#define SUM1    x5
#define CROSS0  x6
#define CROSS1  x7
#define IOTA    x8
#define MASK    x9

.macro load_shares share0, share1, offset
        lw      \share0, MOVED+\offset(BASE)
        lw      \share1, MOVED+SHARE1+\offset(BASE)
.endm

// Stores both shares of a ^ (~b & c). As (b0 | c0) ^ (b0 | c1) is ~b0 & c, no NOT is needed.
// The XOR with a stands between the mask and the cross term, so that no probe sees those two together.
.macro chi_word offset, a0, a1, b0, b1, c0, c1
        lw      MASK, %lo(coco_rng)(x0)
        or      SUM0, \b0, \c0
        xor     SUM0, SUM0, MASK
        xor     SUM0, SUM0, \a0
        and     CROSS0, \b1, \c0
        xor     SUM0, SUM0, CROSS0
.if \offset < 8
        lw      IOTA, \offset(RC)
        xor     SUM0, SUM0, IOTA
.endif
        sw      SUM0, \offset(BASE)
        and     SUM1, \b1, \c1
        xor     SUM1, SUM1, MASK
        xor     SUM1, SUM1, \a1
        or      CROSS1, \b0, \c1
        xor     SUM1, SUM1, CROSS1
        sw      SUM1, SHARE1+\offset(BASE)
.endm

// In the order 0, 2, 4, 1, 3, the cross term that is overwritten never meets another share of its inputs.
.macro chi_half_row offset
        load_shares B0, \offset+0
        load_shares B1, \offset+8
        load_shares B2, \offset+16
        load_shares B3, \offset+24
        load_shares B4, \offset+32
        chi_word \offset+0,  B0, B1, B2
        chi_word \offset+16, B2, B3, B4
        chi_word \offset+32, B4, B0, B1
        chi_word \offset+8,  B1, B2, B3
        chi_word \offset+24, B3, B4, B0
.endm

.macro chi_row y
        chi_half_row 40*\y
        chi_half_row 40*\y+4
.endm

        .text
        .globl  _start
_start:
        la      BASE, state
        la      RC_END, round_constants + 8 * 24
        addi    RC, RC_END, -8 * ROUNDS
round:
        theta_rho_pi 0
        theta_rho_pi SHARE1
        chi_row 0
        chi_row 1
        chi_row 2
        chi_row 3
        chi_row 4
        addi    RC, RC, 8
        beq     RC, RC_END, done
        j       round
done:
        ebreak

        .section .rodata
        .balign 4
round_constants:
        all_round_constants

        .bss
        .balign 4
state:  .zero   2 * 200
moved:  .zero   2 * 200
