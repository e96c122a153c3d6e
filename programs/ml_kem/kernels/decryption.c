// Decrypts a fixed ciphertext under every secret vector.
#include "../driver.h"

// coco: secret s = key.s[0] + key.s[1] mod 3329 as u16
ml_kem_masked_key key;
ml_kem_ciphertext ciphertext;
masked_seed message;

int main(void) {
    fill_arbitrarily(&ciphertext, sizeof ciphertext);
    masked_decrypt(&message, &key, &ciphertext);
    return 0;
}
