// Squares four bytes in the AES field GF(256), in place, through a table that is indexed by a share.
//
// Squaring is linear, so each share goes through the table alone (as in Rivain and Prouff, 2010). The table
// is aligned to its size, so a share reaches only the lowest bits of the address.

#define TABLE   x5
#define SHARE   x6
#define INDEX   x7
#define ENTRY   x8

# coco: secret x = share0[4] ^ share1[4]
# coco: output y = share0[4] ^ share1[4]

.macro square share
        la      SHARE, \share
.irp byte, 0, 1, 2, 3
        lbu     INDEX, \byte(SHARE)
        or      INDEX, INDEX, TABLE
        lbu     ENTRY, 0(INDEX)
        sb      ENTRY, \byte(SHARE)
.endr
.endm

        .text
        .globl  _start
_start:
        la      TABLE, squares
        square  share0
        li      INDEX, 0                # before they take the other share
        li      ENTRY, 0
        square  share1
        ebreak

        .section .rodata
        .balign 256
squares:
        .set    index, 0
.rept 256
        .set    entry, 0
        .set    bit, 0
.irp power, 0x01, 0x04, 0x10, 0x40, 0x1b, 0x6c, 0xab, 0x9a      # the squares of bits 0 to 7
        .set    entry, entry ^ (((index >> bit) & 1) * \power)
        .set    bit, bit + 1
.endr
        .byte   entry
        .set    index, index + 1
.endr

        .bss
        .balign 4
share0: .zero   4
share1: .zero   4
