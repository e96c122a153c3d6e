// Reads the public key and the ciphertext. Nothing here touches a secret.
#pragma once

#include "polynomial.h"

enum { RANK = 3, KEY_BITS = 12, U_BITS = 10, V_BITS = 4, SEED_BYTES = 32 };

typedef struct {
    uint8_t t[RANK][COEFFICIENTS * KEY_BITS / 8];
    uint8_t matrix_seed[SEED_BYTES];
} ml_kem_public_key;

typedef struct {
    uint8_t u[RANK][COEFFICIENTS * U_BITS / 8];
    uint8_t v[COEFFICIENTS * V_BITS / 8];
} ml_kem_ciphertext;

// Returns one of the numbers of so many bits that are packed into the bytes.
uint16_t packed_number(const uint8_t *bytes, int bits, int index);

void decode_key(polynomial *values, const uint8_t *bytes);
void decompress(polynomial *values, const uint8_t *bytes, int bits);
void sample_matrix_entry(polynomial *entry, const uint8_t seed[SEED_BYTES], uint8_t row, uint8_t column);
