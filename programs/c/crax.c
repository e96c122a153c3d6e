// CRAX-S-10 (Beierle et al., CRYPTO 2020), for `coco mask`. -D STEPS=N shortens it.

#include <stdint.h>

#ifndef STEPS
#define STEPS 10
#endif

uint32_t key[4];  // coco: secret key
uint32_t text[2]; // coco: public text
uint32_t out[2];  // coco: output out

static const uint32_t constants[5] = {0xb7e15162, 0xbf715880, 0x38b4da56, 0x324e7738, 0xbb1185eb};

static uint32_t ror(uint32_t word, int bits) {
    return word >> bits | word << (-bits & 31);
}

static void alzette_round(uint32_t *x, uint32_t *y, int p, int q, uint32_t constant) {
    *x += ror(*y, p);
    *y ^= ror(*x, q);
    *x ^= constant;
}

int main(void) {
    uint32_t x = text[0], y = text[1];
    for (unsigned step = 0; step < STEPS; step++) {
        uint32_t constant = constants[step % 5];
        x ^= step ^ key[step % 2 * 2];
        y ^= key[step % 2 * 2 + 1];
        alzette_round(&x, &y, 31, 24, constant);
        alzette_round(&x, &y, 17, 17, constant);
        alzette_round(&x, &y, 0, 31, constant);
        alzette_round(&x, &y, 24, 16, constant);
    }
    out[0] = x ^ key[STEPS % 2 * 2];
    out[1] = y ^ key[STEPS % 2 * 2 + 1];
    return 0;
}
