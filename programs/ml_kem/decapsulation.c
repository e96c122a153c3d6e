#include "ml_kem.h"

void ml_kem_decapsulate(masked_seed *shared_key, const ml_kem_masked_key *key, const ml_kem_ciphertext *ciphertext) {
    masked_seed message, key_and_coins[2];
    masked_decrypt(&message, key, ciphertext);
    masked_sha3_512(key_and_coins, &message, key->public_key_hash, SEED_BYTES);
    masked_word is_valid = masked_encrypts_to(&message, &key_and_coins[1], &key->public_key, ciphertext);
    masked_shake256(shared_key->word, SEED_WORDS, &key->z, (const uint8_t *)ciphertext, sizeof *ciphertext);
    masked_accept_if(shared_key, &key_and_coins[0], is_valid);
}
