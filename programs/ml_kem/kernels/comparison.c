// Compares two groups of planes with public ones, and folds the result.
#include "../driver.h"

// coco: secret planes = shares.[0] ^ shares.[1]
uint32_t shares[2][SEED_WORDS];
masked_seed planes;
uint32_t expected[2 * V_BITS];
masked_word result;

int main(void) {
    fill_arbitrarily(expected, sizeof expected);
    seed_from_shares(&planes, shares);
    masked_word equal = masked_split(UINT32_MAX);
    for (int first = 0; first < 2 * V_BITS; first += V_BITS)
        equal = masked_still_equal(equal, &planes.word[first], &expected[first], V_BITS);
    result = masked_all_set(equal);
    return 0;
}
