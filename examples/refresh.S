// Adds a mask to both shares of a secret. Without the nop, it leaks on ibex_secured.

# coco: secret a = x5 ^ x6
# coco: random x7
# coco: output y = x5 ^ x6

_start: xor     x5, x5, x7
#ifndef HURRIED
        nop
#endif
        xor     x6, x6, x7
        ebreak
