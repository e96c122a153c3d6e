// A store's data stays in the store pipeline until the next store. So between stores of different
// shares, put a fence, a store of unrelated data, and another fence.
// With -D BREAK a load stands in for that store. It clears the bus buffer, but not this pipeline.

# coco: secret a = x5 ^ x6
# coco: output y = first[4] ^ second[4]

_start: lui     x4, %hi(first)
        sw      x5, %lo(first)(x4)      # share 0
        fence
#ifdef BREAK
        lw      x0, %lo(unrelated)(x4)
#else
        sw      x0, %lo(unrelated)(x4)
#endif
        fence
        sw      x6, %lo(second)(x4)     # share 1
        ebreak

        .data
        .balign 8
first:     .zero 8
second:    .zero 8
unrelated: .zero 8
