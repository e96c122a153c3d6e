// A load also reads its offset in the neighbouring blocks of 256 bytes. So two loads in a row must
// not use the offsets at which a block holds two shares: put one from a neutral offset between.
// With -D BREAK that load is missing. Both others go to the stack, and load no share at all.

# coco: secret a = first[4] ^ second[4]
# coco: output y = first[4] ^ second[4]

_start: addi    x4, sp, -1
        andi    x4, x4, -256
        lw      x10, 0(x4)      # the offset of share 0
#ifndef BREAK
        lw      x0, 16(x4)
#endif
        lw      x11, 8(x4)      # the offset of share 1
        ebreak

        .data
        .balign 256
first:  .zero   8
second: .zero   8
