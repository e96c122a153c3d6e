// 32 Keccak S-boxes with two shares and five masks: the domain-oriented masking of Gross, Schaffenrath and
// Mangard (2017).

#include "keccak.inc"

# coco: random MASK0, MASK1, MASK2, MASK3, MASK4

        .text
        .globl  _start
_start:
#include "keccak_layer.inc"
        ebreak
