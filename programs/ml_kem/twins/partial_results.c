// FLAWED, in place of equality.c: the result for each group is unmasked, to save the products between groups.
// Bhasin, D'Anvers, Heinz, Pöppelmann and Van Beirendonck recover keys from such results, in "Attacking and
// Defending Masked Polynomial Comparison for Lattice-Based Cryptography".
#include "../gadgets.h"

masked_word masked_still_equal(masked_word equal, const masked_word *planes, const uint32_t *expected, int bits) {
    masked_word own = masked_xor_public(planes[0], ~expected[0]);
    for (int bit = 1; bit < bits; bit++)
        own = masked_and(own, masked_xor_public(planes[bit], ~expected[bit]));
    uint32_t revealed = own.share[0] ^ own.share[1];
    return (masked_word){{equal.share[0] & revealed, equal.share[1] & revealed}};
}
