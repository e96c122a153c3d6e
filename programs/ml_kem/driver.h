// What the drivers have in common. A label names whole shares, and the library keeps them word by word.
#pragma once

#include "gadgets.h"
#include "ml_kem.h"

static inline void seed_from_shares(masked_seed *seed, const volatile uint32_t shares[2][SEED_WORDS]) {
    for (int share = 0; share < 2; share++) {
        for (int index = 0; index < SEED_WORDS; index++)
            seed->word[index].share[share] = shares[share][index];
    }
}

static inline void seed_to_shares(volatile uint32_t shares[2][SEED_WORDS], const masked_seed *seed) {
    for (int share = 0; share < 2; share++) {
        for (int index = 0; index < SEED_WORDS; index++)
            shares[share][index] = seed->word[index].share[share];
    }
}

// A proof holds for the public values of its run. Zeros would make every product zero, so these stand in.
static inline void fill_arbitrarily(void *object, unsigned size) {
    uint32_t state = size;
    for (unsigned index = 0; index < size; index++) {
        state = state * 1103515245 + 12345;
        ((uint8_t *)object)[index] = (uint8_t)(state >> 24);
    }
}
