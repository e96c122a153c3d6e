// Speck64/128 (Beaulieu et al., 2013), for `coco mask`. -D ROUNDS=N shortens it.
//
// Keys and blocks have their lowest word first.

#include <stdint.h>

#ifndef ROUNDS
#define ROUNDS 27
#endif

uint32_t key[4];  // coco: secret key
uint32_t text[2]; // coco: public text
uint32_t out[2];  // coco: output out

static void mix(uint32_t *x, uint32_t *y, uint32_t round_key) {
    *x = ((*x >> 8 | *x << 24) + *y) ^ round_key;
    *y = (*y << 3 | *y >> 29) ^ *x;
}

int main(void) {
    uint32_t x = text[1], y = text[0], round_key = key[0], rest[3] = {key[1], key[2], key[3]};
    for (uint32_t round = 0; round < ROUNDS; round++) {
        mix(&x, &y, round_key);
        mix(&rest[round % 3], &round_key, round);
    }
    out[0] = y;
    out[1] = x;
    return 0;
}
