// The linear steps of AES, each on one share. They take its registers as SHARE0 or SHARE1: eight planes p0 to
// p7, one for each bit of a byte, and four spare registers.
//
// Byte r of a plane is row r. Its bits 0 to 3 are the state's columns. Its bit 7 is the last column of the
// round key, which so passes through the S-boxes with the state. The whole round key waits in memory, as
// eight planes with their columns in bits 0 to 3.
//
// Shifts mix all lanes of a word. That is safe here, because a word never holds anything of the other share.

#include "aes_gates.inc"

#define COLUMNS x5              // ones in bits 0 to 3 of each row
#define RCON    x6              // the round constant

#define SHARE0  x8, x9, x10, x11, x12, x13, x14, x15, x16, x17, x18, x19
#define SHARE1  x20, x21, x22, x23, x24, x25, x26, x27, x28, x29, x30, x31
#define SHARE   p0, p1, p2, p3, p4, p5, p6, p7, spare0, spare1, spare2, spare3
#define PLANES  \p0, \p1, \p2, \p3, \p4, \p5, \p6, \p7

// Stands between the work on one share and the work on the other.
.macro change_share
        li      TEMP, 0
        nop
        clear_bus
.endm

// y = a ^ (b rotated right by n). y must not be b.
.macro xor_rotated y, a, b, n
        srli    TEMP, \b, \n
        xor     \y, \a, TEMP
        slli    TEMP, \b, 32 - \n
        xor     \y, \y, TEMP
.endm

// Exchanges the bits of b under the mask with the bits of a that are n places higher.
.macro swap_bits a, b, mask, n
        srli    TEMP, \a, \n
        xor     TEMP, TEMP, \b
        and     TEMP, TEMP, \mask
        xor     \b, \b, TEMP
        slli    TEMP, TEMP, \n
        xor     \a, \a, TEMP
.endm

// In each row, bit j of word i changes places with bit i of word j. Columns become planes, and planes columns.
.macro transpose SHARE
        li      \spare0, 0x55555555
        swap_bits \p0, \p1, \spare0, 1
        swap_bits \p2, \p3, \spare0, 1
        swap_bits \p4, \p5, \spare0, 1
        swap_bits \p6, \p7, \spare0, 1
        li      \spare0, 0x33333333
        swap_bits \p0, \p2, \spare0, 2
        swap_bits \p1, \p3, \spare0, 2
        swap_bits \p4, \p6, \spare0, 2
        swap_bits \p5, \p7, \spare0, 2
        swap_bits \p0, \p4, COLUMNS, 4
        swap_bits \p1, \p5, COLUMNS, 4
        swap_bits \p2, \p6, COLUMNS, 4
        swap_bits \p3, \p7, COLUMNS, 4
.endm

// Applies lw or sw to consecutive words of a variable.
.macro each_word access, variable, registers:vararg
        .set    .Loffset, 0
        .irp    register, \registers
        \access \register, %lo(\variable + .Loffset)(DATA)
        .set    .Loffset, .Loffset + 4
        .endr
.endm

// Turns the 16 bytes at `key` into the first round key, and the columns in p0 to p3 into the state.
.macro slice key, round_key, SHARE
        each_word lw, \key, \p4, \p5, \p6, \p7
        transpose PLANES, \spare0
        .set    .Lbit, 0
        .irp    plane, PLANES
        srli    TEMP, \plane, 4
        and     TEMP, TEMP, COLUMNS
        sw      TEMP, %lo(\round_key + 4 * .Lbit)(DATA)
        and     \plane, \plane, COLUMNS
        .set    .Lbit, .Lbit + 1
        .endr
.endm

// Stores the state as 16 bytes.
.macro unslice bytes, SHARE
        transpose PLANES, \spare0
        each_word sw, \bytes, \p0, \p1, \p2, \p3
.endm

// Computes the next round key, once the S-boxes have had its last column. Only one share gets RCON.
.macro expand_key round_key, with_rcon, SHARE
        li      \spare1, 0x01010101
        .set    .Lbit, 0
        .irp    plane, PLANES
        srli    \spare0, \plane, 15     # the last column goes up one row, and into column 0
        slli    TEMP, \plane, 17
        xor     \spare0, \spare0, TEMP
        and     \spare0, \spare0, \spare1
        .if     \with_rcon
        srli    TEMP, RCON, .Lbit
        andi    TEMP, TEMP, 1
        xor     \spare0, \spare0, TEMP
        .endif
        lw      TEMP, %lo(\round_key + 4 * .Lbit)(DATA)
        xor     \spare0, \spare0, TEMP
        slli    TEMP, \spare0, 1        # each column takes in all those before it
        xor     \spare0, \spare0, TEMP
        slli    TEMP, \spare0, 2
        xor     \spare0, \spare0, TEMP
        and     \spare0, \spare0, COLUMNS
        sw      \spare0, %lo(\round_key + 4 * .Lbit)(DATA)
        .set    .Lbit, .Lbit + 1
        .endr
.endm

// Doubles RCON in the field of AES.
.macro next_rcon
        slli    RCON, RCON, 1
        andi    TEMP, RCON, 0x100
        beqz    TEMP, 1f
        xori    RCON, RCON, 0x11b
1:
.endm

// Adds a row to the plane, from a word that holds each row twice and so rotates it when shifted.
.macro take_row plane, doubled, row, mask
        srli    TEMP, \doubled, \row
        and     TEMP, TEMP, \mask
        xor     \plane, \plane, TEMP
.endm

// Also empties the key's lanes.
.macro shift_rows SHARE
        li      \spare1, 0xf << 8
        li      \spare2, 0xf << 16
        li      \spare3, 0xf << 24
        .irp    plane, PLANES
        and     \spare0, \plane, COLUMNS
        slli    TEMP, \spare0, 4
        xor     \spare0, \spare0, TEMP
        andi    \plane, \plane, 0xf
        take_row \plane, \spare0, 1, \spare1
        take_row \plane, \spare0, 2, \spare2
        take_row \plane, \spare0, 3, \spare3
        .endr
.endm

// Each byte becomes the XOR of the three others in its column, and `pair` its XOR with the one below.
// `carries` are the planes that add up to this plane of twice the pair.
.macro mix_plane plane, pair, carries:vararg
        xor_rotated \pair, \plane, \plane, 8
        xor     \plane, \plane, \pair
        xor_rotated \plane, \plane, \pair, 16
        .ifnb   \carries
        .irp    carry, \carries
        xor     \plane, \plane, \carry
        .endr
        .endif
.endm

// Doubling moves each plane up by one, and adds plane 7 to planes 0, 1, 3 and 4.
.macro mix_columns SHARE
        mix_plane \p7, \spare2
        mix_plane \p0, \spare0, \spare2
        mix_plane \p1, \spare1, \spare0, \spare2
        mix_plane \p2, \spare0, \spare1
        mix_plane \p3, \spare1, \spare0, \spare2
        mix_plane \p4, \spare0, \spare1, \spare2
        mix_plane \p5, \spare1, \spare0
        mix_plane \p6, \spare0, \spare1
        xor     \p7, \p7, \spare0
.endm

// Also fills the key's lanes for the S-boxes, unless this is the last round.
.macro add_round_key round_key, last, SHARE
        .set    .Lbit, 0
        .irp    plane, PLANES
        lw      \spare0, %lo(\round_key + 4 * .Lbit)(DATA)
        xor     \plane, \plane, \spare0
        .if     !\last
        slli    \spare0, \spare0, 4
        and     \spare0, \spare0, LANES
        xor     \plane, \plane, \spare0
        .endif
        .set    .Lbit, .Lbit + 1
        .endr
.endm
