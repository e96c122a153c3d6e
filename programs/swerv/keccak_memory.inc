// The data of the Keccak S-boxes that work from memory. Each share of the five bits has doublewords of its
// own, and all lie in one block.

#define BASE            x31
#define AT(address)     %lo(address)(BASE)
#define FRESH           %lo(coco_rng)(x0)

// `operation` is lw or sw, and moves one share of all five bits.
.macro move_share operation, array, bit0, bit1, bit2, bit3, bit4
        \operation \bit0, AT(\array+0)
        \operation \bit1, AT(\array+4)
        \operation \bit2, AT(\array+8)
        \operation \bit3, AT(\array+12)
        \operation \bit4, AT(\array+16)
.endm

// Defines `blank`, whose %hi belongs in BASE, and the arrays.
.macro arrays names:vararg
        .bss
        .balign 256
blank:  .zero   8
.irp name, \names
\name:  .zero   24
.endr
.endm
