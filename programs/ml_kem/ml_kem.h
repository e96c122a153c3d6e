// ML-KEM-768 decapsulation after FIPS 203, masked at first order.
#pragma once

#include "encoding.h"
#include "hash.h"

// The decapsulation key, with its secret parts as shares.
typedef struct {
    polynomial s[2][RANK]; // by share, and transformed, as in the standard's encoding
    masked_seed z;
    ml_kem_public_key public_key;
    uint8_t public_key_hash[SEED_BYTES];
} ml_kem_masked_key;

// The key's shares must be uniform, so refresh them between two calls. Nothing is unmasked, not even whether the
// ciphertext was valid. The standard's checks of the key are left to the caller.
void ml_kem_decapsulate(masked_seed *shared_key, const ml_kem_masked_key *key, const ml_kem_ciphertext *ciphertext);

// These are its parts.
void masked_decrypt(masked_seed *message, const ml_kem_masked_key *key, const ml_kem_ciphertext *ciphertext);
// It returns a word of ones if the message encrypts to the ciphertext, and else zero.
masked_word masked_encrypts_to(
    const masked_seed *message, const masked_seed *coins, const ml_kem_public_key *key,
    const ml_kem_ciphertext *ciphertext);
// It replaces the key by the accepted one if the condition is a word of ones.
void masked_accept_if(masked_seed *key, const masked_seed *accepted, masked_word condition);
