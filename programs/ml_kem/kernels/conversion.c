// Converts two bits of a word, as is done with the message.
#include "../driver.h"

// coco: secret bits = bits.share[0] ^ bits.share[1]
masked_word bits;
masked_coefficient coefficients[2];

int main(void) {
    for (int position = 0; position < 2; position++) {
        coefficients[position] = masked_zero();
        coefficients[position].share[0] = add_masked_bit((uint16_t)coefficients[position].share[0], bits, position);
    }
    return 0;
}
