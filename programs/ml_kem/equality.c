// No part of the comparison is ever unmasked. Bhasin, D'Anvers, Heinz, Pöppelmann and Van Beirendonck show why, in
// "Attacking and Defending Masked Polynomial Comparison for Lattice-Based Cryptography".
#include "gadgets.h"

masked_word masked_still_equal(masked_word equal, const masked_word *planes, const uint32_t *expected, int bits) {
    for (int bit = 0; bit < bits; bit++)
        equal = masked_and(equal, masked_xor_public(planes[bit], ~expected[bit]));
    return equal;
}
