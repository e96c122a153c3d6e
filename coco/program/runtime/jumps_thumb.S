// setjmp and longjmp, in the instructions of ARMv6-M. Those of musl need a larger processor, and Linux.

        .syntax unified
        .text

.macro function name
        .global \name
        .type   \name, %function
\name:
.endm

// The buffer holds r4 to r11, sp, lr, and then s16 to s31 if the compiler uses those.
        function _setjmp
        function setjmp
        stm     r0!, {r4-r7}
.irp register, r8, r9, r10, r11, sp, lr
        mov     r2, \register
        stm     r0!, {r2}
.endr
#ifdef __ARM_FP
        vstm    r0, {s16-s31}
#endif
        movs    r0, #0
        bx      lr

        function _longjmp
        function longjmp
        ldm     r0!, {r4-r7}
.irp register, r8, r9, r10, r11, sp, lr
        ldm     r0!, {r2}
        mov     \register, r2
.endr
#ifdef __ARM_FP
        vldm    r0, {s16-s31}
#endif
        movs    r0, r1
        bne     1f
        movs    r0, #1
1:      bx      lr
