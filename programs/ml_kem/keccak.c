#include "keccak.h"

const uint64_t KECCAK_CONSTANTS[KECCAK_ROUNDS] = {
    0x0000000000000001, 0x0000000000008082, 0x800000000000808a, 0x8000000080008000,
    0x000000000000808b, 0x0000000080000001, 0x8000000080008081, 0x8000000000008009,
    0x000000000000008a, 0x0000000000000088, 0x0000000080008009, 0x000000008000000a,
    0x000000008000808b, 0x800000000000008b, 0x8000000000008089, 0x8000000000008003,
    0x8000000000008002, 0x8000000000000080, 0x000000000000800a, 0x800000008000000a,
    0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008,
};

static const uint8_t ROTATIONS[KECCAK_LANES] = {
    0, 1, 62, 28, 27, 36, 44, 6, 55, 20, 3, 10, 43, 25, 39, 41, 45, 15, 21, 8, 18, 2, 61, 56, 14,
};

static uint64_t rotated(uint64_t lane, unsigned distance) {
    return lane << distance | lane >> (-distance & 63);
}

void keccak_mix(keccak_state *mixed, const keccak_state *state) {
    uint64_t parities[5] = {0};
    for (int lane = 0; lane < KECCAK_LANES; lane++)
        parities[lane % 5] ^= state->lane[lane];
    for (int x = 0; x < 5; x++) {
        uint64_t effect = parities[(x + 4) % 5] ^ rotated(parities[(x + 1) % 5], 1);
        for (int y = 0; y < 5; y++) {
            int source = x + 5 * y, target = y + 5 * ((2 * x + 3 * y) % 5);
            mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        }
    }
}

void keccak_permute(keccak_state *state) {
    for (int round = 0; round < KECCAK_ROUNDS; round++) {
        keccak_state mixed;
        keccak_mix(&mixed, state);
        for (int lane = 0; lane < KECCAK_LANES; lane++) {
            uint64_t product = ~mixed.lane[keccak_along_row(lane, 1)] & mixed.lane[keccak_along_row(lane, 2)];
            state->lane[lane] = mixed.lane[lane] ^ product;
        }
        state->lane[0] ^= KECCAK_CONSTANTS[round];
    }
}
