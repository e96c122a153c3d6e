#include "masked.h"

void masked_split(masked_word *result, uint16_t plain) {
    result->share[0] = random_word();
    result->share[1] = plain ^ result->share[0];
}

uint16_t masked_reveal(const masked_word *word) { return word->share[0] ^ word->share[1]; }

void masked_xor(masked_word *result, const masked_word *x, const masked_word *y) {
    for (int i = 0; i < 2; i++)
        result->share[i] = x->share[i] ^ y->share[i];
}

/* The multiplication of Ishai, Sahai and Wagner. The mask must come first in the sum of the cross terms. */
void masked_and(masked_word *result, const masked_word *x, const masked_word *y) {
    uint16_t mask = random_word();
    uint16_t x0 = x->share[0], x1 = x->share[1];
    uint16_t y0 = y->share[0], y1 = y->share[1];
    uint16_t cross = (mask ^ (x0 & y1)) ^ (x1 & y0);
    result->share[0] = (x0 & y0) ^ mask;
    result->share[1] = (x1 & y1) ^ cross;
}

void masked_rotate_left(masked_word *result, const masked_word *x, unsigned bits) {
    for (int i = 0; i < 2; i++)
        result->share[i] = x->share[i] << bits | x->share[i] >> (16 - bits);
}
