/* First-order Boolean masking of 16-bit words. */
#ifndef MASKED_H
#define MASKED_H

#include <stdint.h>

typedef struct {
    uint16_t share[2];
} masked_word;

/* Returns 16 fresh random bits. */
uint16_t random_word(void);

void masked_split(masked_word *result, uint16_t plain);
uint16_t masked_reveal(const masked_word *word);

/* In each of these, the result may be one of the operands. */
void masked_xor(masked_word *result, const masked_word *x, const masked_word *y);
void masked_and(masked_word *result, const masked_word *x, const masked_word *y);
void masked_rotate_left(masked_word *result, const masked_word *x, unsigned bits);

#endif
