        .globl  _start
_start:
        .option push
        .option norelax
        la      gp, __global_pointer$
        .option pop
        la      sp, stack_top
        la      a0, data_start
        la      a1, data_end
        la      a2, data_image
1:      lw      a3, 0(a2)
        sw      a3, 0(a0)
        addi    a0, a0, 4
        addi    a2, a2, 4
        bltu    a0, a1, 1b
        call    main
        ebreak
