// Keccak's theta, rho and pi on one share, from the state at BASE to the one at BASE + MOVED, and its round
// constants. Lane (x, y) of a share is at 8 * (x + 5 * y), low word first. Include lanes.inc first.

#define LANE    x4, x5
#define TURNED  x6, x7
#define CARRY   x8
#define C0      x10, x11                // the parity of each column
#define C1      x12, x13
#define C2      x14, x15
#define C3      x16, x17
#define C4      x18, x19
#define D0      x20, x21                // what theta adds to each column
#define D1      x22, x23
#define D2      x24, x25
#define D3      x26, x27
#define D4      x28, x29

// Rotates left, by any count below 64 but 0 and 32.
.macro rotate_lane low, high, from_low, from_high, count
.if \count > 32
        rotate_lane \low, \high, \from_high, \from_low, (\count-32)
.else
        slli    \low, \from_low, \count
        srli    CARRY, \from_high, 32-\count
        or      \low, \low, CARRY
        slli    \high, \from_high, \count
        srli    CARRY, \from_low, 32-\count
        or      \high, \high, CARRY
.endif
.endm

.macro parity share, x, low, high
        load_lane \low, \high, \share+8*\x
.irp y, 1, 2, 3, 4
        load_lane LANE, \share+8*\x+40*\y
        xor_lane \low, \high, LANE
.endr
.endm

.macro theta_effect low, high, left_low, left_high, right_low, right_high
        rotate_lane \low, \high, \right_low, \right_high, 1
        xor_lane \low, \high, \left_low, \left_high
.endm

// Adds theta's effect to column x, rotates its lanes by `counts`, and moves lane (x, y) to (y, 2x + 3y).
.macro move_column share, x, low, high, counts:vararg
        .set    row, 0
.irp count, \counts
        .set    target, MOVED + \share + 8 * row + 40 * ((2 * \x + 3 * row) % 5)
        load_lane LANE, \share+8*\x+40*row
        xor_lane LANE, \low, \high
.if \count
        rotate_lane TURNED, LANE, \count
        store_lane TURNED, target
.else
        store_lane LANE, target
.endif
        .set    row, row + 1
.endr
.endm

.macro theta_rho_pi share
        parity  \share, 0, C0
        parity  \share, 1, C1
        parity  \share, 2, C2
        parity  \share, 3, C3
        parity  \share, 4, C4
        theta_effect D0, C4, C1
        theta_effect D1, C0, C2
        theta_effect D2, C1, C3
        theta_effect D3, C2, C4
        theta_effect D4, C3, C0
        move_column \share, 0, D0,  0, 36,  3, 41, 18
        move_column \share, 1, D1,  1, 44, 10, 45,  2
        move_column \share, 2, D2, 62,  6, 43, 15, 61
        move_column \share, 3, D3, 28, 55, 25, 21, 56
        move_column \share, 4, D4, 27, 20, 39,  8, 14
.endm

// Emits the 24 constants, from the shift register that defines them.
.macro all_round_constants
        .set    lfsr, 1
.rept 24
        .set    constant, 0
.irp bit, 0, 1, 3, 7, 15, 31, 63
        .set    constant, constant | ((lfsr & 1) << \bit)
        .set    lfsr, (lfsr << 1) ^ ((lfsr >> 7) * 0x171)
.endr
        .quad   constant
.endr
.endm
