// ti_and.S (Nikova, Rechberger and Rijmen, 2006) with two independent instructions swapped.
//
// The result is right and each part still lacks a share, but y1 opens with b0 while y0's b1 and b2 are
// still on the wires.

# coco: secret a = x5 ^ x6 ^ x7
# coco: secret b = x8 ^ x9 ^ x10
# coco: output y = x11 ^ x12 ^ x13

        .text
        .globl  _start
_start:
        and     x11, x6, x9             # a1 & b1
        and     x14, x6, x10            # a1 & b2
        xor     x11, x11, x14
        and     x14, x7, x9             # a2 & b1
        xor     x11, x11, x14           # y0, without a0 and b0

        and     x15, x7, x8             # a2 & b0, too early
        and     x12, x7, x10            # a2 & b2
        xor     x12, x12, x15
        and     x15, x5, x10            # a0 & b2
        xor     x12, x12, x15           # y1, without a1 and b1

        and     x13, x5, x8             # a0 & b0
        and     x16, x5, x9             # a0 & b1
        xor     x13, x13, x16
        and     x16, x6, x8             # a1 & b0
        xor     x13, x13, x16           # y2, without a2 and b2
        ebreak
