// Masked SHA3-512 and SHAKE256. In ML-KEM, each hashes 32 secret bytes and then some public ones.
#pragma once

#include "keccak.h"
#include "masking.h"

enum { SEED_WORDS = 8 };

// Its words hold 32 bytes in little-endian order.
typedef struct {
    masked_word word[SEED_WORDS];
} masked_seed;

typedef struct {
    keccak_state share[2];
} masked_keccak_state;

// The sharing of the state must be uniform.
void masked_keccak_round(masked_keccak_state *state, int round);

void masked_sha3_512(masked_seed digest[2], const masked_seed *secret, const uint8_t *text, unsigned length);
// It gives at most 34 words, which is one block.
void masked_shake256(
    masked_word *output, unsigned words, const masked_seed *secret, const uint8_t *text, unsigned length);
