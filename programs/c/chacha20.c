// One block of ChaCha20's key stream, after Bernstein (2008) and RFC 8439, for `coco mask`.
//
// `text` is the block counter and the nonce. -D ROUNDS=N counts double rounds.

#include <stdint.h>

#ifndef ROUNDS
#define ROUNDS 10
#endif

uint32_t key[8];  // coco: secret key
uint32_t text[4]; // coco: public text
uint32_t out[16]; // coco: output out

static const uint32_t constants[4] = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574};

static uint32_t input(int i) {
    return i < 4 ? constants[i] : i < 12 ? key[i - 4] : text[i - 12];
}

static void mix(uint32_t *a, uint32_t b, uint32_t *d, int bits) {
    *a += b;
    *d ^= *a;
    *d = *d << bits | *d >> (32 - bits);
}

int main(void) {
    for (int i = 0; i < 16; i++)
        out[i] = input(i);
    for (int round = 0; round < 2 * ROUNDS; round++) {
        for (int i = 0, skew = round & 1; i < 4; i++) {
            uint32_t *b = &out[4 + ((i + skew) & 3)], *c = &out[8 + ((i + 2 * skew) & 3)];
            uint32_t *d = &out[12 + ((i + 3 * skew) & 3)], w = out[i], x = *b, y = *c, z = *d;
            mix(&w, x, &z, 16);
            mix(&y, z, &x, 12);
            mix(&w, x, &z, 8);
            mix(&y, z, &x, 7);
            out[i] = w, *b = x, *c = y, *d = z;
        }
    }
    for (int i = 0; i < 16; i++)
        out[i] += input(i);
    return 0;
}
