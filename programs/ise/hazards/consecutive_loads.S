// Two loads in a row show both words on the memory's read port. With -D BREAK, they are the shares of one secret.

# coco: secret a = shares[4] ^ shares+4[4]
# coco: output y = x10 ^ x11

        .text
        .globl  _start
_start:
        la      x5, shares
        lw      x10, 0(x5)
#ifndef BREAK
        nop
#endif
        lw      x11, 4(x5)
        ebreak

        .bss
        .balign 4
shares: .zero   8
