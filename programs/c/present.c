// PRESENT-80 (Bogdanov et al., CHES 2007), for `coco mask`. -D ROUNDS=N shortens it.
//
// Keys and blocks have their highest byte first.

#include "sboxes.h"

#ifndef ROUNDS
#define ROUNDS 31
#endif

uint8_t key[10]; // coco: secret key
uint8_t text[8]; // coco: public text
uint8_t out[8];  // coco: output out

static uint64_t from_bytes(const uint8_t *bytes) {
    uint64_t word = 0;
    for (int i = 0; i < 8; i++)
        word = word << 8 | bytes[i];
    return word;
}

static uint64_t substitute(uint64_t state) {
    for (int i = 0; i < 16; i++)
        state = state << 4 | present_sbox[state >> 60];
    return state;
}

// Exchanges the bits in `mask` with those `distance` places above them.
static uint64_t exchange(uint64_t state, uint64_t mask, int distance) {
    uint64_t change = (state ^ state >> distance) & mask;
    return state ^ change ^ change << distance;
}

// Bit i goes to 16 i mod 63, which rotates the six bits of i by two places.
static uint64_t permute(uint64_t state) {
    state = exchange(state, 0x0a0a0a0a0a0a0a0a, 3);
    state = exchange(state, 0x00cc00cc00cc00cc, 6);
    state = exchange(state, 0x0000f0f00000f0f0, 12);
    return exchange(state, 0x00000000ff00ff00, 24);
}

int main(void) {
    uint64_t state = from_bytes(text), high = from_bytes(key);
    uint16_t low = key[8] << 8 | key[9];
    for (int round = 1; round <= ROUNDS; round++) {
        state = permute(substitute(state ^ high));

        uint64_t turned = high << 61 | (uint64_t)low << 45 | high >> 19;
        low = high >> 3 ^ round << 15;
        high = ((uint64_t)present_sbox[turned >> 60] << 60 | turned << 4 >> 4) ^ round >> 1;
    }
    state ^= high;
    for (int i = 7; i >= 0; i--, state >>= 8)
        out[i] = state;
    return 0;
}
