// The Ascon permutation (Dobraunig, Eichlseder, Mendel and Schlaeffer; NIST SP 800-232) at order 1, on two shares
// and with no fresh masks. A share is five lanes of 64 bits, each with its lowest byte first.
//
// The state stays in registers. Every step permutes the sharings of the state and of the random lane `guard`,
// so they are as uniform in the last round as in the first. toffoli_chi.inc has the one step that is not linear.
//
// -D ROUNDS=N           only the last N of the 12 rounds, which is Ascon-p[N]
// -D BREAK_LAST_ROUND   unmasks one word in the last round. The result stays right, but it leaks.

#ifndef ROUNDS
#define ROUNDS  12
#endif
#if ROUNDS < 1 || ROUNDS > 12
#error ROUNDS must be between 1 and 12
#endif

# coco: secret state = state[40] ^ state+40[40]
# coco: random guard[8]
# coco: output permuted = permuted[40] ^ permuted+40[40]

#define BASE            x1              // the address of `state`
#define CONSTANT        x2              // this round's constant
#define LAST_CONSTANT   x3
#define SHIFTED         x8

// Offsets from BASE.
#define SHARE1          40
#define GUARD_OFFSET    80
#define PERMUTED        88

#include "lanes.inc"
#include "toffoli_chi.inc"

.macro add_constant low, high
        xor     \low, \low, CONSTANT
.endm

.macro invert_lane low, high
        not     \low, \low
        not     \high, \high
.endm

// The S-box is chi between two affine layers. A constant goes into share 0 alone.
.macro substitute
        add_constant C_0
        xor_lane A_0, E_0
        xor_lane E_0, D_0
        xor_lane C_0, B_0
        xor_lane A_1, E_1
        xor_lane E_1, D_1
        xor_lane C_1, B_1
        chi
        xor_lane B_0, A_0
        xor_lane A_0, E_0
        xor_lane D_0, C_0
        invert_lane C_0
        xor_lane B_1, A_1
        xor_lane A_1, E_1
        xor_lane D_1, C_1
.endm

// Adds to `sum` the low word of a lane that is rotated right, by any count below 64 but 0 and 32.
.macro add_rotated sum, low, high, count
.if \count > 32
        add_rotated \sum, \high, \low, (\count-32)
.else
        srli    SHIFTED, \low, \count
        xor     \sum, \sum, SHIFTED
        slli    SHIFTED, \high, 32-\count
        xor     \sum, \sum, SHIFTED
.endif
.endm

// Adds two rotations of a lane to it. TERM is zero before and afterwards.
.macro diffuse low, high, first, second
.irp count, \first, \second
        add_rotated TERM_LOW, \low, \high, \count
        add_rotated TERM_HIGH, \high, \low, \count
.endr
        xor_lane \low, \high, TERM
        clear_lane TERM
.endm

        .text
        .globl  _start
_start:
        la      BASE, state
        li      CONSTANT, 0x4b + 15 * ROUNDS
        li      LAST_CONSTANT, 0x4b
        clear_lane GUARD_1
        clear_lane TERM
        load_lane GUARD, GUARD_OFFSET
        each_lane load_lane, 0, A_0, B_0, C_0, D_0, E_0
        each_lane load_lane, SHARE1, A_1, B_1, C_1, D_1, E_1

round:
        addi    CONSTANT, CONSTANT, -15
        substitute
#ifdef BREAK_LAST_ROUND
        bne     CONSTANT, LAST_CONSTANT, 1f
        xor     x9, x10, x20            # unmasks the low word of lane A
        nop
1:
#endif
        diffuse A_0, 19, 28
        diffuse B_0, 61, 39
        diffuse C_0,  1,  6
        diffuse D_0, 10, 17
        diffuse E_0,  7, 41
        diffuse A_1, 19, 28
        diffuse B_1, 61, 39
        diffuse C_1,  1,  6
        diffuse D_1, 10, 17
        diffuse E_1,  7, 41
        li      SHIFTED, 0
        bne     CONSTANT, LAST_CONSTANT, round

        each_lane store_lane, PERMUTED, A_0, B_0, C_0, D_0, E_0
        each_lane store_lane, PERMUTED+SHARE1, A_1, B_1, C_1, D_1, E_1
        ebreak

        .bss
        .balign 256                     # so that all variables lie in one block of memory
state:          .zero   2 * 40
guard:          .zero   8
permuted:       .zero   2 * 40
