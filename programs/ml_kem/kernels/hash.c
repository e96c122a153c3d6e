// Hashes a seed with SHA3-512, and the second half of the digest with SHAKE256, as the decapsulation does.
#include "../driver.h"

// coco: secret seed = shares.[0] ^ shares.[1]
uint32_t shares[2][SEED_WORDS];
masked_seed seed, digest[2], output;
uint8_t text[SEED_BYTES];

int main(void) {
    fill_arbitrarily(text, sizeof text);
    seed_from_shares(&seed, shares);
    masked_sha3_512(digest, &seed, text, sizeof text);
    masked_shake256(output.word, SEED_WORDS, &digest[1], text, 1);
    return 0;
}
