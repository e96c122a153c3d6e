// 32 Keccak S-boxes as a threshold implementation: three shares in registers, and no masks.
//
// The components read the shares (A, B), (B, C) and (C, A). Each begins with the 15 instructions that need only
// the share that it has in common with the one before. They push the other share out of the pipeline, so there
// is no padding. -D PLAIN has the same instructions, but does all terms of one share before any of two.

#include "ti_chi.inc"

#define SHARE_A x1, x2, x3, x4, x5
#define SHARE_B x6, x7, x8, x9, x10
#define SHARE_C x11, x12, x13, x14, x15
#define OUT_A   x16, x17, x18, x19, x20
#define OUT_B   x21, x22, x23, x24, x25
#define OUT_C   x26, x27, x28, x29, x30

# coco: secret in0 = x1 ^ x6 ^ x11
# coco: secret in1 = x2 ^ x7 ^ x12
# coco: secret in2 = x3 ^ x8 ^ x13
# coco: secret in3 = x4 ^ x9 ^ x14
# coco: secret in4 = x5 ^ x10 ^ x15
# coco: output out0 = x16 ^ x21 ^ x26
# coco: output out1 = x17 ^ x22 ^ x27
# coco: output out2 = x18 ^ x23 ^ x28
# coco: output out3 = x19 ^ x24 ^ x29
# coco: output out4 = x20 ^ x25 ^ x30

        .text
        .globl  _start
_start:
#ifdef PLAIN
        own_terms   OUT_A, SHARE_A
        own_terms   OUT_B, SHARE_B
        own_terms   OUT_C, SHARE_C
        cross_terms OUT_A, SHARE_A, SHARE_B
        cross_terms OUT_B, SHARE_B, SHARE_C
        cross_terms OUT_C, SHARE_C, SHARE_A
#else
        own_terms   OUT_A, SHARE_A
        cross_terms OUT_A, SHARE_A, SHARE_B
        own_terms   OUT_B, SHARE_B
        cross_terms OUT_B, SHARE_B, SHARE_C
        own_terms   OUT_C, SHARE_C
        cross_terms OUT_C, SHARE_C, SHARE_A
#endif
        ebreak
