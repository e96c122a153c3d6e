// y = a & b on 32 bits, with two shares: the multiplication of Ishai, Sahai and Wagner (2003).
//
// y0 comes first, so that the mask is never read while y1 is in the pipeline.

#include "padding.inc"

# coco: secret a = x5 ^ x6
# coco: secret b = x7 ^ x8
# coco: random x9
# coco: output y = x10 ^ x11

        .text
        .globl  _start
_start:
        and     x10, x5, x7             # a0 & b0
        xor     x10, x10, x9
        separate BEHIND_MASKING
        and     x12, x5, x8             # a0 & b1
        xor     x12, x12, x9
        separate BEHIND_MASKING
        and     x13, x6, x7             # a1 & b0
        xor     x13, x13, x12
        separate BEHIND_MASKING
        and     x11, x6, x8             # a1 & b1
        xor     x11, x11, x13
        ebreak
