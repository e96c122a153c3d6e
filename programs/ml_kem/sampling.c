// The centred binomial distribution with eta = 2: two bits are added to a fresh sharing of zero, and two subtracted.
#include "gadgets.h"

static uint16_t add_two_bits(uint16_t share, masked_word word, int position) {
    return add_masked_bit(add_masked_bit(share, word, position), word, position + 1);
}

masked_coefficient masked_binomial(masked_word word, int position) {
    masked_coefficient sum = masked_zero();
    uint16_t positive = add_two_bits((uint16_t)sum.share[0], word, position);
    uint16_t negated = add_two_bits(subtract_mod_q(0, positive), word, position + 2);
    sum.share[0] = subtract_mod_q(0, negated);
    return sum;
}
