// dom_and.S (Gross, Mangard and Korak, 2016) with a missing separator.
//
// The result is right and every value is masked, but a1 & b1 follows a0 & b0 through the same operand wires.

# coco: secret a = x5 ^ x6
# coco: secret b = x7 ^ x8
# coco: random x9
# coco: output y = x10 ^ x11

        .text
        .globl  _start
_start:
        and     x12, x5, x8             # a0 & b1
        xor     x12, x12, x9
        nop
        and     x13, x6, x7             # a1 & b0
        xor     x13, x13, x9
        nop
        and     x10, x5, x7             # a0 & b0
        xor     x10, x10, x12
        and     x11, x6, x8             # a1 & b1, with no nop before it
        xor     x11, x11, x13
        ebreak
