// Multiplies a shared polynomial by a public one, through the transform and back.
#include "../driver.h"

// coco: secret values = values.share[0] + values.share[1] mod 3329 as u16
masked_polynomial values, product;
polynomial factor;
uint8_t encoded[COEFFICIENTS * KEY_BITS / 8];

int main(void) {
    fill_arbitrarily(encoded, sizeof encoded);
    decode_key(&factor, encoded);
    for (int share = 0; share < 2; share++) {
        ntt(&values.share[share]);
        add_product(&product.share[share], &values.share[share], &factor);
        inverse_ntt(&product.share[share]);
    }
    return 0;
}
