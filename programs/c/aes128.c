// AES-128 byte by byte, for `coco mask`. Each round makes its own key. -D ROUNDS=N shortens it.

#include <string.h>

#include "sboxes.h"

#ifndef ROUNDS
#define ROUNDS 10
#endif

uint8_t key[16];  // coco: secret key
uint8_t text[16]; // coco: public text
uint8_t out[16];  // coco: output out

static uint8_t times_x(uint8_t a) {
    return a << 1 ^ (a >> 7) * 0x1b;
}

static void add_key(uint8_t *to, const uint8_t *from, const uint8_t *round_key) {
    for (int i = 0; i < 16; i++)
        to[i] = from[i] ^ round_key[i];
}

static void substitute_and_shift(uint8_t *to, const uint8_t *from) {
    for (int i = 0; i < 16; i++)
        to[i] = aes_sbox[from[5 * i & 15]];
}

static void mix_columns(uint8_t *state) {
    for (uint8_t *column = state; column < state + 16; column += 4) {
        uint8_t a = column[0], b = column[1], c = column[2], d = column[3], all = a ^ b ^ c ^ d;
        column[0] = a ^ all ^ times_x(a ^ b);
        column[1] = b ^ all ^ times_x(b ^ c);
        column[2] = c ^ all ^ times_x(c ^ d);
        column[3] = d ^ all ^ times_x(d ^ a);
    }
}

static void next_key(uint8_t *round_key, uint8_t constant) {
    for (int i = 0; i < 4; i++)
        round_key[i] ^= aes_sbox[round_key[12 + ((i + 1) & 3)]];
    round_key[0] ^= constant;
    for (int i = 4; i < 16; i++)
        round_key[i] ^= round_key[i - 4];
}

int main(void) {
    uint8_t round_key[16], state[16], constant = 1;
    memcpy(round_key, key, sizeof key);
    add_key(out, text, round_key);
    for (int round = 1; round <= ROUNDS; round++) {
        substitute_and_shift(state, out);
        if (round < ROUNDS)
            mix_columns(state);
        next_key(round_key, constant);
        constant = times_x(constant);
        add_key(out, state, round_key);
    }
    return 0;
}
