// The permutation of FIPS 202 without masks, and the parts that the masked one shares with it.
#pragma once

#include <stdint.h>

enum { KECCAK_LANES = 25, KECCAK_ROUNDS = 24 };
enum { SHA3_SUFFIX = 0x06, SHAKE_SUFFIX = 0x1f, LAST_PADDING = 0x80 };

typedef struct {
    uint64_t lane[KECCAK_LANES];
} keccak_state;

extern const uint64_t KECCAK_CONSTANTS[KECCAK_ROUNDS];

// These are the linear steps of a round: theta, rho and pi.
void keccak_mix(keccak_state *mixed, const keccak_state *state);
void keccak_permute(keccak_state *state);

static inline int keccak_along_row(int lane, int distance) {
    return lane - lane % 5 + (lane + distance) % 5;
}

static inline void keccak_add_byte(keccak_state *state, unsigned position, uint8_t byte) {
    state->lane[position / 8] ^= (uint64_t)byte << 8 * (position % 8);
}

static inline uint8_t keccak_byte(const keccak_state *state, unsigned position) {
    return (uint8_t)(state->lane[position / 8] >> 8 * (position % 8));
}
