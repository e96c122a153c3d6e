// Registers, labels and macros for the Keccak S-box with two shares. Each register holds one of the five
// bits of 32 S-boxes, which compute out[i] = in[i] ^ (~in[i+1] & in[i+2]), with indices modulo 5.

// INi_s and OUTi_s are share s of bit i.
#define IN0_0   x3
#define IN0_1   x4
#define IN1_0   x5
#define IN1_1   x6
#define IN2_0   x7
#define IN2_1   x8
#define IN3_0   x9
#define IN3_1   x10
#define IN4_0   x11
#define IN4_1   x12
#define OUT0_0  x13
#define OUT0_1  x14
#define OUT1_0  x15
#define OUT1_1  x16
#define OUT2_0  x17
#define OUT2_1  x18
#define OUT3_0  x19
#define OUT3_1  x20
#define OUT4_0  x21
#define OUT4_1  x22
#define MASK0   x23
#define MASK1   x24
#define MASK2   x25
#define MASK3   x26
#define MASK4   x27
#define TEMP_0  x28
#define TEMP_1  x29

// A program that loads and stores these registers labels its memory instead.
#ifndef SHARES_IN_MEMORY
# coco: secret in0 = IN0_0 ^ IN0_1
# coco: secret in1 = IN1_0 ^ IN1_1
# coco: secret in2 = IN2_0 ^ IN2_1
# coco: secret in3 = IN3_0 ^ IN3_1
# coco: secret in4 = IN4_0 ^ IN4_1
# coco: output out0 = OUT0_0 ^ OUT0_1
# coco: output out1 = OUT1_0 ^ OUT1_1
# coco: output out2 = OUT2_0 ^ OUT2_1
# coco: output out3 = OUT3_0 ^ OUT3_1
# coco: output out4 = OUT4_0 ^ OUT4_1
#endif

// out = (b & c) ^ mask, for shares b and c of different domains.
.macro cross out, b, c, mask
        and     \out, \b, \c
        xor     \out, \out, \mask
.endm

// out ^= a ^ (~b & c), for shares of one domain.
.macro inner out, a, b, c, temp
        not     \temp, \b
        and     \temp, \temp, \c
        xor     \temp, \temp, \a
        xor     \out, \out, \temp
.endm
