// keccak_sbox.S (Gross, Schaffenrath and Mangard, 2017) with a reused mask.
//
// The result is right, and a share of in2 is as uniform as a fresh mask. But out2 also takes in the other
// share of in2, and there the two cancel.

#include "keccak.inc"

#undef MASK2
#define MASK2 IN2_0

# coco: random MASK0, MASK1, MASK3, MASK4

        .text
        .globl  _start
_start:
#include "keccak_layer.inc"
        ebreak
