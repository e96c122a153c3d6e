// 32 AES S-boxes at once, bitsliced, with two shares: Boyar and Peralta's circuit, with domain-oriented ANDs.
// Bit j of in0 is the lowest bit of the j-th input byte, bit j of in7 its highest, and likewise for the output.

#include "aes_gates.inc"

# coco: secret in0 = x8 ^ x20
# coco: secret in1 = x9 ^ x21
# coco: secret in2 = x10 ^ x22
# coco: secret in3 = x11 ^ x23
# coco: secret in4 = x12 ^ x24
# coco: secret in5 = x13 ^ x25
# coco: secret in6 = x14 ^ x26
# coco: secret in7 = x15 ^ x27
# coco: output out0 = x8 ^ x20
# coco: output out1 = x9 ^ x21
# coco: output out2 = x10 ^ x22
# coco: output out3 = x11 ^ x23
# coco: output out4 = x12 ^ x24
# coco: output out5 = x13 ^ x25
# coco: output out6 = x14 ^ x26
# coco: output out7 = x15 ^ x27

        .bss
        .balign 128             # so that all of it has the same %hi
spill:  .space  SPILL_BYTES

        .text
        .globl  _start
_start:
        lui     DATA, %hi(spill)
        li      LANES, -1
#include "aes_sbox_layer.inc"
        ebreak
