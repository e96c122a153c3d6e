// Tells whether all bits of a word are set.
#include "../driver.h"

// coco: secret bits = bits.share[0] ^ bits.share[1]
masked_word bits, result;

int main(void) {
    result = masked_all_set(bits);
    return 0;
}
