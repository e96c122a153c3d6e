// Samples the eight coefficients of one word.
#include "../driver.h"

// coco: secret bits = bits.share[0] ^ bits.share[1]
masked_word bits;
masked_coefficient coefficients[8];

int main(void) {
    for (int index = 0; index < 8; index++)
        coefficients[index] = masked_binomial(bits, 4 * index);
    return 0;
}
