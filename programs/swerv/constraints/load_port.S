// Loaded data reaches every register that has a load pending. So while a share is being loaded, no
// other load may be on its way to a register that holds another share.
// With -D BREAK one is. Without it, a fence holds that load back.

# coco: secret a = first[4] ^ x6
# coco: output y = x10 ^ x11

_start: mv      x11, x6
        lui     x4, %hi(first)
        .rept   13
        nop
        .endr
        lw      x10, %lo(first)(x4)     # share 0
#ifndef BREAK
        fence
#endif
        lw      x6, %lo(unrelated)(x4)  # overwrites share 1
        ebreak

        .data
        .balign 8
first:     .zero 8
unrelated: .zero 8
