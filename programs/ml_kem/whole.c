// The driver of the whole proof. The public key and the ciphertext are fixed, and the secrets are not.
#include "driver.h"

// coco: secret s = key.s[0] + key.s[1] mod 3329 as u16
// coco: secret z = z_shares.[0] ^ z_shares.[1]
ml_kem_masked_key key;
ml_kem_ciphertext ciphertext;
uint32_t z_shares[2][SEED_WORDS];
masked_seed shared_key;

int main(void) {
    fill_arbitrarily(&key.public_key, sizeof key.public_key);
    fill_arbitrarily(key.public_key_hash, sizeof key.public_key_hash);
    fill_arbitrarily(&ciphertext, sizeof ciphertext);
    seed_from_shares(&key.z, z_shares);
    ml_kem_decapsulate(&shared_key, &key, &ciphertext);
    return 0;
}
