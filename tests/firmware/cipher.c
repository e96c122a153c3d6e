#include "cipher.h"

void secure_round(struct state *state, unsigned round) {
    state->share[0] ^= round_constants[round] ^ whitening;
    refresh(state);
}

void leaky_round(struct state *state, unsigned round) {
    uint32_t word = state->share[0] ^ state->share[1]; /* unmasked */
    state->share[0] = word ^ round_constants[round] ^ whitening ^ state->mask;
    state->share[1] = state->mask;
}
