// A bit a ^ b equals (1 - 2b) a + b, as Schneider, Paglialonga, Oder and Güneysu use it in "Efficiently Masking
// Binomial Sampling at Arbitrary Orders for Lattice-Based Crypto". Here both a and b act on one uniform share, so
// they never meet without it.
#include "gadgets.h"

static uint16_t negated_if(uint16_t value, uint32_t bit) {
    uint32_t change = value ^ subtract_mod_q(0, value);
    return (uint16_t)opaque(value ^ (change & opaque(0 - bit)));
}

uint16_t add_masked_bit(uint16_t share, masked_word word, int position) {
    uint16_t first = (uint16_t)opaque(word.share[0] >> position & 1);
    uint16_t second = (uint16_t)opaque(word.share[1] >> position & 1);
    share = negated_if(share, second);
    share = add_mod_q(share, first);
    share = negated_if(share, second);
    return add_mod_q(share, second);
}
