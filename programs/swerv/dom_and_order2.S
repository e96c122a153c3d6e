// y = a & b on 32 bits at order 2, with three shares and three masks: the domain-oriented AND of Gross,
// Mangard and Korak (2016). Rij is the mask that domains i and j have in common.

#include "dom.inc"

#define A0      x5
#define A1      x6
#define A2      x7
#define B0      x8
#define B1      x9
#define B2      x10
#define R01     x11
#define R02     x12
#define R12     x13
#define Y0      x14
#define Y1      x15
#define Y2      x16
#define T0      x17
#define T1      x18

# coco: secret a = A0 ^ A1 ^ A2
# coco: secret b = B0 ^ B1 ^ B2
# coco: random R01, R02, R12
# coco: output y = Y0 ^ Y1 ^ Y2

        .text
        .globl  _start
_start:
        dom_share Y0, A0, B0,  B1, R01, T0,  B2, R02, T1
        separate APART, T0, T1
        dom_share Y1, A1, B1,  B0, R01, T0,  B2, R12, T1
        separate APART, T0, T1
        dom_share Y2, A2, B2,  B0, R02, T0,  B1, R12, T1
        ebreak
