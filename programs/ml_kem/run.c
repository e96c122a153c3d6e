// The driver for `coco run`, which sets every input.
#include "driver.h"

// coco: secret s = key.s[0] + key.s[1] mod 3329 as u16
// coco: secret z = z_shares.[0] ^ z_shares.[1]
// coco: public public_key = key.public_key
// coco: public public_key_hash = key.public_key_hash
// coco: public ciphertext = ciphertext
// coco: output shared_key = key_shares.[0] ^ key_shares.[1]
ml_kem_masked_key key;
ml_kem_ciphertext ciphertext;
uint32_t z_shares[2][SEED_WORDS], key_shares[2][SEED_WORDS];

int main(void) {
    masked_seed shared_key;
    seed_from_shares(&key.z, z_shares);
    ml_kem_decapsulate(&shared_key, &key, &ciphertext);
    seed_to_shares(key_shares, &shared_key);
    return 0;
}
