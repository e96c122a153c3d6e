// 32 Keccak S-boxes in registers, with two shares and five masks: the domain-oriented masking of Gross,
// Schaffenrath and Mangard (2017). Each output bit is finished before the next one starts.

#include "../keccak.inc"
#include "padding.inc"

# coco: random MASK0, MASK1, MASK2, MASK3, MASK4

        .text
        .globl  _start
_start:
#include "keccak_serial.inc"
        ebreak
