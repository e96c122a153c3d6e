// The instruction behind a taken branch executes before it is squashed. With -D BREAK, that is the unmask which is
// meant for the loop's last result only, and it recombines each earlier one.

# coco: secret a = x10 ^ x11
# coco: secret b = x12 ^ x13
# coco: output y = x14

        .text
        .globl  _start
_start:
        li      x6, 3
1:      mask.b.add x10, x10, x12
        addi    x6, x6, -1
        bnez    x6, 1b
#ifndef BREAK
        nop
#endif
        # coco: stop
        mask.b.unmask x14, x10
        ebreak
