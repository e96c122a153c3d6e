// The division of the work between the two kinds of sharing follows Bos, Gourjon, Renes, Schneider and van
// Vredendaal, "Masking Kyber: First- and Higher-Order Implementations".
#include "gadgets.h"
#include "ml_kem.h"

void masked_decrypt(masked_seed *message, const ml_kem_masked_key *key, const ml_kem_ciphertext *ciphertext) {
    masked_polynomial noisy = {0};
    polynomial received;
    for (int row = 0; row < RANK; row++) {
        decompress(&received, ciphertext->u[row], U_BITS);
        ntt(&received);
        for (int share = 0; share < 2; share++)
            add_product(&noisy.share[share], &key->s[share][row], &received);
    }
    for (int share = 0; share < 2; share++) {
        inverse_ntt(&noisy.share[share]);
        for (int index = 0; index < COEFFICIENTS; index++)
            noisy.share[share].at[index] = subtract_mod_q(0, noisy.share[share].at[index]);
    }
    decompress(&received, ciphertext->v, V_BITS);
    add_polynomial(&noisy.share[0], &received);
    for (int group = 0; group < GROUPS; group++)
        masked_compress(&message->word[group], 1, &noisy, group);
}
