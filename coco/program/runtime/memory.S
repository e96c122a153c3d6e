// memcpy and memset, for programs that do not bring their own.

        .text
        .balign 4

// t0 is cleared between elements, so that no element overwrites its neighbour, which may be another share.
.macro copy_loop load, store, step
1:      \load   t0, 0(a1)
        addi    a1, a1, \step
        \store  t0, 0(t1)
        addi    t1, t1, \step
        li      t0, 0
        bne     t1, a2, 1b
        ret
.endm

        .weak   memcpy
        .type   memcpy, @function
memcpy:
        beqz    a2, .Ldone
        or      t2, a0, a1
        or      t2, t2, a2
        andi    t2, t2, 3
        li      t0, 0
        mv      t1, a0
        add     a2, a2, a0
        bnez    t2, .Lbytes
        copy_loop lw, sw, 4
.Lbytes:
        copy_loop lbu, sb, 1
        .size   memcpy, . - memcpy

        .weak   memset
        .type   memset, @function
memset:
        beqz    a2, .Ldone
        mv      t1, a0
        add     a2, a2, a0
1:      sb      a1, 0(t1)
        addi    t1, t1, 1
        bne     t1, a2, 1b
.Ldone: ret
        .size   memset, . - memset
