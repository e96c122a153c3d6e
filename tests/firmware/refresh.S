// void refresh(struct state *): XORs the mask onto both shares.
        .globl  refresh
refresh:
        lw      t0, 8(a0)
        lw      t1, 0(a0)
        xor     t1, t1, t0
        sw      t1, 0(a0)
        nop
        lw      t2, 4(a0)
        xor     t2, t2, t0
        sw      t2, 4(a0)
        ret
