// The gadgets between shares modulo Q and Boolean shares. A plane holds the same bit of 32 coefficients.
#pragma once

#include "polynomial.h"

enum { GROUP = 32, GROUPS = COEFFICIENTS / GROUP };

// The value is the sum of the shares modulo Q.
typedef struct {
    uint32_t share[2];
} masked_coefficient;

// compression.c: Compresses one group of coefficients to so many planes, the lowest first.
void masked_compress(masked_word *planes, int bits, const masked_polynomial *values, int group);

// zero.c: Returns a fresh, uniform sharing of zero.
masked_coefficient masked_zero(void);

// conversion.c: Adds one bit of a word to a share modulo Q, which must be uniform and independent of the word.
uint16_t add_masked_bit(uint16_t share, masked_word word, int position);

// sampling.c: Samples a coefficient from four bits, which begin at a position.
masked_coefficient masked_binomial(masked_word word, int position);

// equality.c: Clears each bit of `equal` in which the planes differ from the public ones.
masked_word masked_still_equal(masked_word equal, const masked_word *planes, const uint32_t *expected, int bits);

// folding.c: Returns a word of ones if all bits are set, and else zero.
masked_word masked_all_set(masked_word word);
