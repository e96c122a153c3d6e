// The S-boxes of dom_keccak_serial.S with the five bits interleaved, so that work on other bits takes the
// place of most padding.

#include "../keccak.inc"
#include "padding.inc"

#define T0      x28
#define T1      x29
#define T2      x30
#define T3      x31
#define T4      x1

# coco: random MASK0, MASK1, MASK2, MASK3, MASK4

// A cross product that takes two cycles: the nop keeps the next one from issuing beside its XOR.
.macro slow_cross operands:vararg
        cross   \operands
        separate 1
.endm

// out[i] ^= in[i] ^ (~in[i+1] & in[i+2]) for all five bits of one domain. in4 is read last.
.macro domain out0, out1, out2, out3, out4, in0, in1, in2, in3, in4
        not     T4, \in0
        not     T0, \in1
        not     T1, \in2
        not     T2, \in3
        not     T3, \in4
        each    and,  T4, \in1,  T0, \in2,  T1, \in3,  T2, \in4,  T3, \in0
        each    xor,  T4, \in4,  T0, \in0,  T1, \in1,  T2, \in2,  T3, \in3
        each    xor,  \out4, T4,  \out0, T0,  \out1, T1,  \out2, T2,  \out3, T3
.endm

// x = x `operation` y, for each pair of x and y.
.macro each operation, x, y, others:vararg
        \operation \x, \x, \y
.ifnb \others
        each    \operation, \others
.endif
.endm

        .text
        .globl  _start
_start:
        // Each product has a share in common with the next. The other share of that bit comes four products
        // later, when these two have left the pipeline.
        slow_cross OUT4_0, IN0_0, IN1_1, MASK4
        slow_cross OUT0_1, IN1_1, IN2_0, MASK0
        slow_cross OUT1_0, IN2_0, IN3_1, MASK1
        slow_cross OUT2_1, IN3_1, IN4_0, MASK2
        slow_cross OUT3_0, IN4_0, IN0_1, MASK3
        slow_cross OUT4_1, IN0_1, IN1_0, MASK4
        slow_cross OUT0_0, IN1_0, IN2_1, MASK0
        slow_cross OUT1_1, IN2_1, IN3_0, MASK1
        slow_cross OUT2_0, IN3_0, IN4_1, MASK2
        cross   OUT3_1, IN4_1, IN0_0, MASK3

        separate BEHIND_MASKING-4       # four NOTs come before IN4_0 is read
        domain  OUT0_0, OUT1_0, OUT2_0, OUT3_0, OUT4_0,  IN0_0, IN1_0, IN2_0, IN3_0, IN4_0
        separate APART-4, T4, T0, T1, T2, T3    # the last five results are masked, but the wipes must land
        domain  OUT0_1, OUT1_1, OUT2_1, OUT3_1, OUT4_1,  IN0_1, IN1_1, IN2_1, IN3_1, IN4_1
        ebreak
