// mask.f.mul multiplies each share of one operand by the other share of the second. With -D BREAK, both operands
// have the same mask, so those products depend on the secret.

# coco: secret a = x10 ^ x11
# coco: output y = x14 ^ x15

        .text
        .globl  _start
_start:
        mask.b.not x12, x10
#ifndef BREAK
        mask.b.remask x12, x12
#endif
        mask.f.mul x14, x10, x12
        ebreak
