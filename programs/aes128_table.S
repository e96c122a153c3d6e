// One AES-128 encryption with its key schedule, on two shares, through an S-box table that is recomputed under two
// masks (as in Messerges, "Securing the AES Finalists Against Power Analysis Attacks"). The key comes in shares,
// and the ciphertext is left in shares. The plaintext is public, so one proof covers every plaintext.
//
// The program first fills table[i ^ m] = sbox[i] ^ n, and then looks it up 20 times a round. Every byte of the
// state and of the key has a mask of its own, which is its share 1. A byte changes to m just before its look-up,
// and away from n just after it, so no two bytes are ever under one mask together. Share 1 skips the S-boxes and
// ShiftRows, and takes only invertible linear steps. So all masks stay uniform and independent, with no fresh ones.
//
// It is written for `--ram macro`: an entry has a word to itself, and a public access follows each look-up. In a
// memory of gates it is secure only in the `value` model, as glitches show a bit of every entry, and with that m.
//
// -D ROUNDS=N           N rounds in place of 10. The key schedule runs on, and the last round has no MixColumns.
// -D BREAK_LAST_ROUND   unmasks one column in the last round. The ciphertext stays right, but it leaks.

#ifndef ROUNDS
#define ROUNDS 10
#endif
#if ROUNDS < 1
#error ROUNDS must be at least 1
#endif

# coco: secret key = key0[16] ^ key1[16]
# coco: public plaintext = plaintext[16]
# coco: random state_masks[16], mask_m[1], mask_n[1]
# coco: output ciphertext = ciphertext0[16] ^ ciphertext1[16]

#define DATA            x1              // the upper bits of every variable's address
#define COUNT           x2
#define RCON            x3
#define TOP_BITS        x4              // 0x80 in every byte
#define TABLE_M         x5              // the address of table[m]
#define FOUR_N          x6              // n in every byte
#define INDEX           x7
#define SWITCH          x8              // what takes a byte from its own mask to m
#define ENTRY           x9

// A column is one register, with row 0 in its lowest byte.
#define STATE0          x10, x11, x12, x13
#define STATE1          x14, x15, x16, x17
#define KEY0            x18, x19, x20, x21
#define KEY1            x22, x23, x24, x25
#define SUBSTITUTED     x26, x27, x28, x29      // share 0 of the state after SubBytes and ShiftRows

// MixColumns needs no look-up, and borrows its registers.
#define PAIRS           INDEX
#define CARRIES         SWITCH
#define SHIFTED         ENTRY

// ---- Steps on the four columns of one share

.macro each_word access, symbol, column0, column1, column2, column3
        \access \column0, %lo(\symbol)(DATA)
        \access \column1, %lo(\symbol+4)(DATA)
        \access \column2, %lo(\symbol+8)(DATA)
        \access \column3, %lo(\symbol+12)(DATA)
.endm

.macro xor_columns out0, out1, out2, out3, a0, a1, a2, a3, b0, b1, b2, b3
        xor     \out0, \a0, \b0
        xor     \out1, \a1, \b1
        xor     \out2, \a2, \b2
        xor     \out3, \a3, \b3
.endm

.macro move_columns out0, out1, out2, out3, in0, in1, in2, in3
        mv      \out0, \in0
        mv      \out1, \in1
        mv      \out2, \in2
        mv      \out3, \in3
.endm

.macro clear registers:vararg
.irp register, \registers
        li      \register, 0
.endr
.endm

// The memory shows each access together with the one before it, so a public one stands between two that matter.
.macro public_access
        lw      x0, %lo(public_word)(DATA)
.endm

.macro add_round_key
        xor_columns STATE0, STATE0, KEY0
        nop
        xor_columns STATE1, STATE1, KEY1
        nop
.endm

// ---- The table

// No secret is in the core yet, so m and n may meet here.
.macro fill_table
        lbu     SWITCH, %lo(mask_m)(DATA)
        lbu     FOUR_N, %lo(mask_n)(DATA)
        la      x10, table
        slli    TABLE_M, SWITCH, 2
        or      TABLE_M, TABLE_M, x10
        la      x11, sbox
        addi    x12, x11, 256
1:      xor     INDEX, x11, SWITCH
        lbu     ENTRY, 0(INDEX)
        xor     ENTRY, ENTRY, FOUR_N
        sw      ENTRY, 0(x10)
        addi    x10, x10, 4
        addi    x11, x11, 1
        bne     x11, x12, 1b
.irp bits, 8, 16
        slli    ENTRY, FOUR_N, \bits
        or      FOUR_N, FOUR_N, ENTRY
.endr
        clear   INDEX, SWITCH, ENTRY
.endm

// Takes one byte of a column, times the four bytes of an entry.
.macro entry_offset offset, column, row
.if \row
        srli    \offset, \column, 8 * \row - 2
.else
        slli    \offset, \column, 2
.endif
        andi    \offset, \offset, 4 * 0xff
.endm

// Adds sbox[x] ^ n to a row of `sum`, where x is one byte of a column in shares. That row of `sum` must hold n
// under another mask, so that n cancels and the other mask stays.
.macro add_entry sum, sum_row, share0, share1, row
        entry_offset SWITCH, \share1, \row
        xor     SWITCH, SWITCH, TABLE_M
        nop
        entry_offset INDEX, \share0, \row
        xor     INDEX, INDEX, SWITCH    # the address of table[x ^ m]
        lw      ENTRY, 0(INDEX)
        public_access
.if \sum_row
        slli    ENTRY, ENTRY, 8 * \sum_row
.endif
        xor     \sum, \sum, ENTRY
        clear   INDEX, ENTRY, SWITCH
        nop
.endm

// ---- The steps of a round

// Takes row r from the column r places on, which is ShiftRows.
.macro substitute_column sum, a0, b0, c0, d0, a1, b1, c1, d1
        add_entry \sum, 0, \a0, \a1, 0
        add_entry \sum, 1, \b0, \b1, 1
        add_entry \sum, 2, \c0, \c1, 2
        add_entry \sum, 3, \d0, \d1, 3
.endm

.macro sub_bytes_shift_rows sum0, sum1, sum2, sum3, a0, b0, c0, d0, a1, b1, c1, d1
        xor_columns SUBSTITUTED, STATE1, FOUR_N, FOUR_N, FOUR_N, FOUR_N
        nop
        substitute_column \sum0, \a0, \b0, \c0, \d0, \a1, \b1, \c1, \d1
        substitute_column \sum1, \b0, \c0, \d0, \a0, \b1, \c1, \d1, \a1
        substitute_column \sum2, \c0, \d0, \a0, \b0, \c1, \d1, \a1, \b1
        substitute_column \sum3, \d0, \a0, \b0, \c0, \d1, \a1, \b1, \c1
        clear   STATE0                  # since the old and the new bytes have the same masks
        nop
        move_columns STATE0, SUBSTITUTED
        clear   SUBSTITUTED
        nop
.endm

.macro chain_columns a, b, c, d
        xor     \b, \b, \a
        xor     \c, \c, \b
        xor     \d, \d, \c
        nop
.endm

.macro expand_key a0, b0, c0, d0, a1, b1, c1, d1
        xor     \a0, \a0, RCON
        xor     \a0, \a0, FOUR_N
        nop
        add_entry \a0, 0, \d0, \d1, 1
        add_entry \a0, 1, \d0, \d1, 2
        add_entry \a0, 2, \d0, \d1, 3
        add_entry \a0, 3, \d0, \d1, 0
        chain_columns KEY0
        chain_columns KEY1
.endm

// Doubles every byte of a word in the AES field.
.macro double_bytes word
        and     CARRIES, \word, TOP_BITS
        xor     \word, \word, CARRIES
        slli    \word, \word, 1
.irp bits, 3, 4, 6, 7                   # 0x80 becomes 0x1b
        srli    SHIFTED, CARRIES, \bits
        xor     \word, \word, SHIFTED
.endr
.endm

// Adds to `sum` a word that is rotated right.
.macro add_rotated sum, word, bits
        srli    SHIFTED, \word, \bits
        xor     \sum, \sum, SHIFTED
        slli    SHIFTED, \word, 32 - \bits
        xor     \sum, \sum, SHIFTED
.endm

// With p[r] = a[r] ^ a[r+1], row r becomes a[r] ^ p[r] ^ p[r+2] ^ 2 p[r].
.macro mix_columns columns:vararg
.irp column, \columns
        mv      PAIRS, \column
        add_rotated PAIRS, \column, 8
        xor     \column, \column, PAIRS
        add_rotated \column, PAIRS, 16
        double_bytes PAIRS
        xor     \column, \column, PAIRS
.endr
        clear   PAIRS, CARRIES, SHIFTED
        nop
.endm

        .text
        .globl  _start
_start:
        lui     DATA, %hi(public_word)
        li      TOP_BITS, 0x80808080
        li      RCON, 1
        li      COUNT, ROUNDS
        fill_table

        each_word lw, plaintext, STATE0
        each_word lw, state_masks, STATE1
        xor_columns STATE0, STATE0, STATE1
        each_word lw, key0, KEY0
        public_access
        each_word lw, key1, KEY1
        public_access
        add_round_key

round:
        sub_bytes_shift_rows SUBSTITUTED, STATE0, STATE1
        expand_key KEY0, KEY1
        addi    COUNT, COUNT, -1
        beqz    COUNT, last_round

        double_bytes RCON
        mix_columns STATE0
        mix_columns STATE1
        add_round_key
        j       round

last_round:
#ifdef BREAK_LAST_ROUND
        xor     x30, x10, x14           # unmasks column 0
        nop
#endif
        add_round_key
        each_word sw, ciphertext0, STATE0
        public_access
        each_word sw, ciphertext1, STATE1
        ebreak

        .section .rodata
        .balign 256                     # so that m reaches only the lowest bits of an address
sbox:
        .byte   0x63, 0x7c, 0x77, 0x7b, 0xf2, 0x6b, 0x6f, 0xc5, 0x30, 0x01, 0x67, 0x2b, 0xfe, 0xd7, 0xab, 0x76
        .byte   0xca, 0x82, 0xc9, 0x7d, 0xfa, 0x59, 0x47, 0xf0, 0xad, 0xd4, 0xa2, 0xaf, 0x9c, 0xa4, 0x72, 0xc0
        .byte   0xb7, 0xfd, 0x93, 0x26, 0x36, 0x3f, 0xf7, 0xcc, 0x34, 0xa5, 0xe5, 0xf1, 0x71, 0xd8, 0x31, 0x15
        .byte   0x04, 0xc7, 0x23, 0xc3, 0x18, 0x96, 0x05, 0x9a, 0x07, 0x12, 0x80, 0xe2, 0xeb, 0x27, 0xb2, 0x75
        .byte   0x09, 0x83, 0x2c, 0x1a, 0x1b, 0x6e, 0x5a, 0xa0, 0x52, 0x3b, 0xd6, 0xb3, 0x29, 0xe3, 0x2f, 0x84
        .byte   0x53, 0xd1, 0x00, 0xed, 0x20, 0xfc, 0xb1, 0x5b, 0x6a, 0xcb, 0xbe, 0x39, 0x4a, 0x4c, 0x58, 0xcf
        .byte   0xd0, 0xef, 0xaa, 0xfb, 0x43, 0x4d, 0x33, 0x85, 0x45, 0xf9, 0x02, 0x7f, 0x50, 0x3c, 0x9f, 0xa8
        .byte   0x51, 0xa3, 0x40, 0x8f, 0x92, 0x9d, 0x38, 0xf5, 0xbc, 0xb6, 0xda, 0x21, 0x10, 0xff, 0xf3, 0xd2
        .byte   0xcd, 0x0c, 0x13, 0xec, 0x5f, 0x97, 0x44, 0x17, 0xc4, 0xa7, 0x7e, 0x3d, 0x64, 0x5d, 0x19, 0x73
        .byte   0x60, 0x81, 0x4f, 0xdc, 0x22, 0x2a, 0x90, 0x88, 0x46, 0xee, 0xb8, 0x14, 0xde, 0x5e, 0x0b, 0xdb
        .byte   0xe0, 0x32, 0x3a, 0x0a, 0x49, 0x06, 0x24, 0x5c, 0xc2, 0xd3, 0xac, 0x62, 0x91, 0x95, 0xe4, 0x79
        .byte   0xe7, 0xc8, 0x37, 0x6d, 0x8d, 0xd5, 0x4e, 0xa9, 0x6c, 0x56, 0xf4, 0xea, 0x65, 0x7a, 0xae, 0x08
        .byte   0xba, 0x78, 0x25, 0x2e, 0x1c, 0xa6, 0xb4, 0xc6, 0xe8, 0xdd, 0x74, 0x1f, 0x4b, 0xbd, 0x8b, 0x8a
        .byte   0x70, 0x3e, 0xb5, 0x66, 0x48, 0x03, 0xf6, 0x0e, 0x61, 0x35, 0x57, 0xb9, 0x86, 0xc1, 0x1d, 0x9e
        .byte   0xe1, 0xf8, 0x98, 0x11, 0x69, 0xd9, 0x8e, 0x94, 0x9b, 0x1e, 0x87, 0xe9, 0xce, 0x55, 0x28, 0xdf
        .byte   0x8c, 0xa1, 0x89, 0x0d, 0xbf, 0xe6, 0x42, 0x68, 0x41, 0x99, 0x2d, 0x0f, 0xb0, 0x54, 0xbb, 0x16

        .bss
        .balign 1024
table:          .space  4 * 256
key0:           .space  16              # from here on, all variables have the same %hi
key1:           .space  16
plaintext:      .space  16
state_masks:    .space  16
mask_m:         .space  4
mask_n:         .space  4
public_word:    .space  4
ciphertext0:    .space  16
ciphertext1:    .space  16
