// y = a & b on 32 bits at order 3, with four shares and six masks: the domain-oriented AND of Gross,
// Mangard and Korak (2016). Rij is the mask that domains i and j have in common.

#include "dom.inc"

#define A0      x5
#define A1      x6
#define A2      x7
#define A3      x8
#define B0      x9
#define B1      x10
#define B2      x11
#define B3      x12
#define R01     x13
#define R02     x14
#define R03     x15
#define R12     x16
#define R13     x17
#define R23     x18
#define Y0      x19
#define Y1      x20
#define Y2      x21
#define Y3      x22
#define T0      x23
#define T1      x24
#define T2      x25

# coco: secret a = A0 ^ A1 ^ A2 ^ A3
# coco: secret b = B0 ^ B1 ^ B2 ^ B3
# coco: random R01, R02, R03, R12, R13, R23
# coco: output y = Y0 ^ Y1 ^ Y2 ^ Y3

        .text
        .globl  _start
_start:
        dom_share Y0, A0, B0,  B1, R01, T0,  B2, R02, T1,  B3, R03, T2
        separate APART, T0, T1, T2
        dom_share Y1, A1, B1,  B0, R01, T0,  B2, R12, T1,  B3, R13, T2
        separate APART, T0, T1, T2
        dom_share Y2, A2, B2,  B0, R02, T0,  B1, R12, T1,  B3, R23, T2
        separate APART, T0, T1, T2
        dom_share Y3, A3, B3,  B0, R03, T0,  B1, R13, T1,  B2, R23, T2
        ebreak
