// Arithmetic in the ring of FIPS 203. It is linear in the secret operand, so each share passes through it alone.
#pragma once

#include "masking.h"

enum { Q = 3329, COEFFICIENTS = 256 };

// Each coefficient is below Q.
typedef struct {
    uint16_t at[COEFFICIENTS];
} polynomial;

// The value is the sum of the shares modulo Q.
typedef struct {
    polynomial share[2];
} masked_polynomial;

// Returns the residue of a number from -Q to Q - 1, without a branch.
static inline uint16_t least_residue(int32_t number) {
    uint32_t if_negative = opaque(0 - (opaque((uint32_t)number) >> 31));
    return (uint16_t)opaque((uint32_t)number + (Q & if_negative));
}

static inline uint16_t add_mod_q(uint16_t left, uint16_t right) {
    return least_residue(left + right - Q);
}

static inline uint16_t subtract_mod_q(uint16_t left, uint16_t right) {
    return least_residue(left - right);
}

// The time depends on the factor, which must be public.
uint16_t multiply_mod_q(uint16_t value, uint16_t factor);

void ntt(polynomial *values);
void inverse_ntt(polynomial *values);
void add_polynomial(polynomial *sum, const polynomial *term);
// All three are transformed, and the factor is public.
void add_product(polynomial *sum, const polynomial *values, const polynomial *factor);
