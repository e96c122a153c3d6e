// A loaded word stays in its entry of the bus buffer, however long ago that was. So before another
// share passes, overwrite the entry: a fence, a load of unrelated data, and another fence.
// With -D BREAK there are only the fences.

# coco: secret a = first[4] ^ second[4]
# coco: output y = x10 ^ x11

_start: lui     x4, %hi(first)
        lw      x10, %lo(first)(x4)     # share 0
        fence
#ifndef BREAK
        lw      x0, %lo(unrelated)(x4)
#endif
        fence
        lw      x11, %lo(second)(x4)    # share 1
        ebreak

        .data
        .balign 8
first:     .zero 8
second:    .zero 8
unrelated: .zero 8
