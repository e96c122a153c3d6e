// Boolean masking with two shares. The AND is that of Ishai, Sahai and Wagner, "Private Circuits".
#pragma once

#include <stdint.h>

// The platform supplies these two. Each call must give a fresh, uniform number.
// coco: random from random_word
// coco: random from random_below_q mod 3329
uint32_t random_word(void);
uint16_t random_below_q(void);

// The value is the XOR of the shares.
typedef struct {
    uint32_t share[2];
} masked_word;

// Returns a value of which the compiler knows nothing, so that it cannot regroup the operations around it.
static inline uint32_t opaque(uint32_t value) {
#ifdef __GNUC__
    __asm__("" : "+r"(value));
    return value;
#else
    volatile uint32_t hidden = value;
    return hidden;
#endif
}

static inline masked_word masked_refresh(masked_word word) {
    uint32_t mask = random_word();
    return (masked_word){{opaque(word.share[0] ^ mask), opaque(word.share[1] ^ mask)}};
}

static inline masked_word masked_split(uint32_t value) {
    return masked_refresh((masked_word){{value, 0}});
}

static inline masked_word masked_xor(masked_word left, masked_word right) {
    return (masked_word){{opaque(left.share[0] ^ right.share[0]), opaque(left.share[1] ^ right.share[1])}};
}

static inline masked_word masked_xor_public(masked_word word, uint32_t value) {
    return (masked_word){{opaque(word.share[0] ^ value), word.share[1]}};
}

// The distance is from 1 to 31.
static inline masked_word masked_rotate(masked_word word, int distance) {
    for (int share = 0; share < 2; share++)
        word.share[share] = opaque(word.share[share] >> distance | word.share[share] << (32 - distance));
    return word;
}

// The two sharings must be independent of each other.
static inline masked_word masked_and(masked_word left, masked_word right) {
    uint32_t mask = random_word();
    masked_word product;
    for (int own = 0; own < 2; own++) {
        uint32_t crossing = opaque(opaque(left.share[own] & right.share[1 - own]) ^ mask);
        product.share[own] = opaque(opaque(left.share[own] & right.share[own]) ^ crossing);
    }
    return product;
}
