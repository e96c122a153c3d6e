// trichina_and.S (Trichina, 2003) with an overwritten share.
//
// The result is right, but the last product is stored over a0, which is no longer needed. The register then
// switches from one share of a to a function of the other.

# coco: secret a = x5 ^ x6
# coco: secret b = x7 ^ x8
# coco: random x9
# coco: output y = x9 ^ x10

        .text
        .globl  _start
_start:
        and     x11, x5, x7             # a0 & b0
        xor     x10, x9, x11
        nop
        and     x12, x5, x8             # a0 & b1
        xor     x10, x10, x12
        nop
        and     x13, x6, x7             # a1 & b0
        xor     x10, x10, x13
        nop
        and     x5, x6, x8              # a1 & b1, over a0
        xor     x10, x10, x5
        ebreak
