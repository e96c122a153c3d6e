// memcpy and memset, and their names in ARM's run-time ABI, for programs that do not bring their own.
// They use only the instructions of ARMv6-M.

        .syntax unified
        .text
        .balign 4

.macro function name
        .weak   \name
        .type   \name, %function
\name:
.endm

// Neighbouring elements may be shares of one secret. So between two of them, zeros pass through r3, and
// through the paths of loads and of stores. No two steps that replace an old word are neighbours.
.macro clear_paths
        movs    r3, #0
        nop
        ldr     r3, .Lzero
        nop
        str     r3, [sp]
.endm

.macro copy_loop load, store, step
1:      clear_paths
        cmp     r0, r2
        beq     .Ldone
        \load   r3, [r1]
        adds    r1, #\step
        \store  r3, [r0]
        adds    r0, #\step
        b       1b
.endm

        function __aeabi_memcpy8
        function __aeabi_memcpy4
        function __aeabi_memcpy
        function memcpy
        sub     sp, #8
        mov     ip, r0
        adds    r2, r2, r0
        movs    r3, r0
        orrs    r3, r1
        orrs    r3, r2
        lsls    r3, r3, #30
        bne     .Lbytes
        copy_loop ldr, str, 4
.Lbytes:
        copy_loop ldrb, strb, 1
        .size   memcpy, . - memcpy

        function __aeabi_memclr8
        function __aeabi_memclr4
        function __aeabi_memclr
        movs    r2, #0
        // These take the length before the value.
        function __aeabi_memset8
        function __aeabi_memset4
        function __aeabi_memset
        movs    r3, r1
        movs    r1, r2
        movs    r2, r3
        function memset
        sub     sp, #8
        mov     ip, r0
        adds    r2, r2, r0
        clear_paths
1:      cmp     r0, r2
        beq     .Ldone
        strb    r1, [r0]
        adds    r0, #1
        b       1b
.Ldone: mov     r0, ip
        add     sp, #8
        bx      lr
        .size   memset, . - memset

        .balign 4
.Lzero: .word   0
