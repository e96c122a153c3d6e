// 32 additions of 32 bits in Thumb-2: sum = a + b, word by word. The sum takes the place of b.
//
// -D AGAIN adds b to the sum once more, which leaks unless -D REFRESH=1 is given too.

#ifndef REFRESH
#define REFRESH 0
#endif
#include "slices.inc"

ring a
ring b
ring old_b

@ coco: secret a = a[128] ^ a+128[128]
@ coco: secret b = b[128] ^ b+128[128]
@ coco: output sum = b[128] ^ b+128[128]

        .text
        .globl  _start
        .thumb_func
_start:
        on_shares transpose, a, 0, 1
        on_shares transpose, b, 0, 1
#ifdef AGAIN
        on_rings mix, old_b, b
#endif
        on_rings add, b, a
#ifdef AGAIN
        on_rings add, b, old_b
#endif
        on_shares transpose, b, 0, 1
        bkpt

        define_add
        define_mix
        define_transpose
