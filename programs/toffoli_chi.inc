// Chi on five lanes of 64 bits, in place, on two shares and with no fresh masks. It is built from masked Toffoli
// gates, after Daemen, Dobraunig, Eichlseder, Gross, Mendel and Primas, "Protecting against Statistical
// Ineffective Fault Attacks".
//
// A gate adds to one lane a function of two others, so it permutes the sharings, and a uniform sharing stays
// uniform. Chi needs a sixth lane, which starts as a sharing of zero: twice the random lane GUARD. Share 0 of
// that lane ends up uniform and independent of the other five, so it is the GUARD of the next chi.
//
// No nop is needed: the instructions alternate between the low and the high words, which are unrelated.
// Include lanes.inc first.

// A share of a lane is a pair of registers: low word, high word.
#define A_0     x10, x11
#define B_0     x12, x13
#define C_0     x14, x15
#define D_0     x16, x17
#define E_0     x18, x19
#define A_1     x20, x21
#define B_1     x22, x23
#define C_1     x24, x25
#define D_1     x26, x27
#define E_1     x28, x29
#define GUARD   x30, x31                // share 0 of the sixth lane, which the program must keep
#define GUARD_1 x4, x5                  // its share 1, which is zero outside chi

#define TERM_LOW        x6
#define TERM_HIGH       x7
#define TERM            TERM_LOW, TERM_HIGH

// Adds (b op c0) ^ (b op c1) to a, which is one share. That is b & c for `and`, and ~b & c for `or`.
// The first term joins a inside TERM, so that the second one overwrites a and never meets the first unmasked.
.macro add_product op, a_low, a_high, b_low, b_high, c0_low, c0_high, c1_low, c1_high
        \op     TERM_LOW, \b_low, \c0_low
        \op     TERM_HIGH, \b_high, \c0_high
        xor     TERM_LOW, TERM_LOW, \a_low
        xor     TERM_HIGH, TERM_HIGH, \a_high
        \op     \a_low, \b_low, \c1_low
        \op     \a_high, \b_high, \c1_high
        xor     \a_low, \a_low, TERM_LOW
        xor     \a_high, \a_high, TERM_HIGH
.endm

// The masked Toffoli gate a ^= ~b & c. It takes the two shares of a, then those of b, then those of c.
.macro toffoli a0_low, a0_high, a1_low, a1_high, b0_low, b0_high, b1_low, b1_high, c:vararg
        add_product or,  \a0_low, \a0_high, \b0_low, \b0_high, \c
        add_product and, \a1_low, \a1_high, \b1_low, \b1_high, \c
.endm

// GUARD_1 and TERM must be zero before, and are zero afterwards.
.macro chi
        xor_lane GUARD_1, GUARD
        toffoli GUARD, GUARD_1, E_0, E_1, A_0, A_1
        toffoli A_0, A_1, B_0, B_1, C_0, C_1
        toffoli C_0, C_1, D_0, D_1, E_0, E_1
        toffoli E_0, E_1, A_0, A_1, B_0, B_1
        toffoli B_0, B_1, C_0, C_1, D_0, D_1
        xor_lane D_0, GUARD
        xor_lane D_1, GUARD_1
        clear_lane GUARD_1
        clear_lane TERM
.endm
