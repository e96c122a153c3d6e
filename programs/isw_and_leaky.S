// isw_and.S (Ishai, Sahai and Wagner, 2003) with its XORs in the wrong order.
//
// The result is right, but the cross products are summed before the mask joins them. That leaks on any core.

# coco: secret a = x5 ^ x6
# coco: secret b = x7 ^ x8
# coco: random x9
# coco: output y = x10 ^ x11

        .text
        .globl  _start
_start:
        and     x12, x5, x8             # a0 & b1
        nop
        and     x13, x6, x7             # a1 & b0
        nop
        xor     x12, x12, x13           # not masked yet
        xor     x12, x12, x9
        nop
        and     x11, x6, x8             # a1 & b1
        xor     x11, x11, x12
        nop
        and     x10, x5, x7             # a0 & b0
        xor     x10, x10, x9
        ebreak
