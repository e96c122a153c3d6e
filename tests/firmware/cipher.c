#include "cipher.h"

void secure_round(struct state *state, unsigned round) {
    state->share[0] ^= round_constants[round] ^ whitening;
    refresh(state);
}

void leaky_round(struct state *state, unsigned round) {
    state->share[0] = (state->share[0] ^ state->share[1]) ^ round_constants[round] ^ whitening;
    state->share[1] = 0;
}
