// 32 additions of 32 bits: sum = a + b, word by word.
//
// -D AGAIN adds b to the sum once more, which leaks unless -D REFRESH=1 is given too.

#ifndef REFRESH
#define REFRESH 0
#endif
#include "slices.inc"

#define A       s0
#define B       s1
#define SUM     s2

rings a
rings b
rings sum

# coco: secret a = a[128] ^ a+128[128]
# coco: secret b = b[128] ^ b+128[128]
# coco: output sum = sum[128] ^ sum+128[128]

        .text
        .globl  _start
_start:
        la      A, a
        la      B, b
        la      SUM, sum
        transposed A, 0, 1
        transposed B, 0, 1
        on_rings mix, SUM, B
        on_rings add, SUM, A
#ifdef AGAIN
        on_rings add, SUM, B
#endif
        transposed SUM, 0, 1
        ebreak

        define_add
        define_mix
        define_transpose
