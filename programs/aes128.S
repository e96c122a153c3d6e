// One AES-128 encryption with its key schedule, bitsliced, with two shares. The key comes in shares, and the
// ciphertext is left in shares. The plaintext is public, so one proof covers every plaintext.
//
// -D ROUNDS=N           N rounds in place of 10. The key schedule runs on, and the last round has no MixColumns.
// -D BREAK_LAST_ROUND   changes one instruction of the last round. The ciphertext stays right, but it leaks.

#include "aes_steps.inc"

#ifndef ROUNDS
#define ROUNDS 10
#endif
#if ROUNDS < 1
#error ROUNDS must be at least 1
#endif

#define COUNT   x7

# coco: secret key = key0[16] ^ key1[16]
# coco: public plaintext = plaintext[16]
# coco: output ciphertext = ciphertext0[16] ^ ciphertext1[16]

        .bss
        .balign 512             # so that all variables have the same %hi
spill:          .space  SPILL_BYTES
key0:           .space  16
key1:           .space  16
plaintext:      .space  16
round_key0:     .space  32
round_key1:     .space  32
ciphertext0:    .space  16
ciphertext1:    .space  16

        .text
        .globl  _start
_start:
        lui     DATA, %hi(spill)
        li      COLUMNS, 0x0f0f0f0f
        li      LANES, 0x8f8f8f8f
        li      RCON, 1
        li      COUNT, ROUNDS

        // The state starts as the plaintext in share 0, and as zero in share 1. The key's shares then mask
        // it, every bit of a lane independently.
        each_word lw, plaintext, x8, x9, x10, x11
        slice   key0, round_key0, SHARE0
        add_round_key round_key0, 0, SHARE0
        change_share
        .irp    column, x20, x21, x22, x23
        li      \column, 0
        .endr
        slice   key1, round_key1, SHARE1
        add_round_key round_key1, 0, SHARE1
        change_share

round:
#include "aes_sbox_layer.inc"
        expand_key round_key1, 0, SHARE1
        shift_rows SHARE1
        change_share
        expand_key round_key0, 1, SHARE0
        shift_rows SHARE0
        addi    COUNT, COUNT, -1
        beqz    COUNT, last_round

        next_rcon
        mix_columns SHARE0
        add_round_key round_key0, 0, SHARE0
        change_share
        mix_columns SHARE1
        add_round_key round_key1, 0, SHARE1
        change_share
        j       round

last_round:
        li      TEMP, 0
        add_round_key round_key0, 1, SHARE0
#ifdef BREAK_LAST_ROUND
        mv      TEMP, x27               # share 1 of plane 7, right after its share 0
#else
        nop
#endif
        add_round_key round_key1, 1, SHARE1

        unslice ciphertext1, SHARE1
        change_share
        unslice ciphertext0, SHARE0
        ebreak
