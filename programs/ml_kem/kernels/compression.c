// Compresses one group of coefficients to BITS bits.
#include "../driver.h"

// coco: secret values = values.share[0].at+0[64] + values.share[1].at+0[64] mod 3329 as u16
masked_polynomial values;
masked_word planes[BITS];

int main(void) {
    masked_compress(planes, BITS, &values, 0);
    return 0;
}
