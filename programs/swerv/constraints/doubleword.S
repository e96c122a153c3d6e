// A load fetches an aligned doubleword, and the choice of its half glitches. So two shares must
// not lie in one doubleword.
// With -D BREAK they do, and loading one of them is enough to leak.

# coco: secret a = first[4] ^ second[4]
# coco: output y = first[4] ^ x11

_start: lui     x4, %hi(second)
        lw      x11, %lo(second)(x4)    # share 1, and whatever lies beside it
        ebreak

        .data
        .balign 8
first:  .zero   4
#ifndef BREAK
        .balign 8
#endif
second: .zero   4
