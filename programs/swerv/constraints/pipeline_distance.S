// The results of all instructions in flight meet in the forwarding network. So 13 unrelated
// instructions must separate two that handle different shares.
// With -D BREAK there are only 12.

# coco: secret a = x5 ^ x6
# coco: output y = x10 ^ x11

_start: mv      x10, x5         # share 0
        .rept   12
        nop
        .endr
#ifndef BREAK
        nop
#endif
        mv      x11, x6         # share 1
        ebreak
