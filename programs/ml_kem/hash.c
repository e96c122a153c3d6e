// The linear steps take each share alone, and chi has a fresh mask for each product, as in Gross, Schaffenrath
// and Mangard, "Higher-Order Side-Channel Protected Implementations of Keccak".
#include "hash.h"

enum { SHA3_512_RATE = 72, SHAKE256_RATE = 136, STATE_WORDS = 2 * KECCAK_LANES };

static masked_word word_of(const masked_keccak_state *state, int index) {
    masked_word word;
    for (int share = 0; share < 2; share++)
        word.share[share] = (uint32_t)(state->share[share].lane[index / 2] >> 32 * (index % 2));
    return word;
}

static void add_word(masked_keccak_state *state, int index, masked_word word) {
    for (int share = 0; share < 2; share++)
        state->share[share].lane[index / 2] ^= (uint64_t)word.share[share] << 32 * (index % 2);
}

void masked_keccak_round(masked_keccak_state *state, int round) {
    masked_keccak_state mixed;
    for (int share = 0; share < 2; share++) {
        keccak_mix(&mixed.share[share], &state->share[share]);
        state->share[share] = mixed.share[share];
    }
    for (int lane = 0; lane < KECCAK_LANES; lane++) {
        for (int half = 0; half < 2; half++) {
            masked_word next = word_of(&mixed, 2 * keccak_along_row(lane, 1) + half);
            masked_word second_next = word_of(&mixed, 2 * keccak_along_row(lane, 2) + half);
            add_word(state, 2 * lane + half, masked_and(masked_xor_public(next, UINT32_MAX), second_next));
        }
    }
    state->share[0].lane[0] ^= KECCAK_CONSTANTS[round];
}

static void permute(masked_keccak_state *state) {
    for (int round = 0; round < KECCAK_ROUNDS; round++)
        masked_keccak_round(state, round);
}

// Even the zeros get masks. Otherwise theta would give the two operands of a product the same ones.
static void begin(masked_keccak_state *state, const masked_seed *secret) {
    *state = (masked_keccak_state){0};
    for (int index = 0; index < STATE_WORDS; index++)
        add_word(state, index, index < SEED_WORDS ? masked_refresh(secret->word[index]) : masked_split(0));
}

static void finish(masked_keccak_state *state, const uint8_t *text, unsigned length, unsigned rate, uint8_t suffix) {
    unsigned position = 4 * SEED_WORDS;
    for (unsigned index = 0; index < length; index++) {
        keccak_add_byte(&state->share[0], position++, text[index]);
        if (position == rate) {
            permute(state);
            position = 0;
        }
    }
    keccak_add_byte(&state->share[0], position, suffix);
    keccak_add_byte(&state->share[0], rate - 1, LAST_PADDING);
    permute(state);
}

void masked_sha3_512(masked_seed digest[2], const masked_seed *secret, const uint8_t *text, unsigned length) {
    masked_keccak_state state;
    begin(&state, secret);
    finish(&state, text, length, SHA3_512_RATE, SHA3_SUFFIX);
    for (int index = 0; index < 2 * SEED_WORDS; index++)
        digest[index / SEED_WORDS].word[index % SEED_WORDS] = word_of(&state, index);
}

void masked_shake256(
    masked_word *output, unsigned words, const masked_seed *secret, const uint8_t *text, unsigned length) {
    masked_keccak_state state;
    begin(&state, secret);
    finish(&state, text, length, SHAKE256_RATE, SHAKE_SUFFIX);
    for (unsigned index = 0; index < words; index++)
        output[index] = word_of(&state, (int)index);
}
