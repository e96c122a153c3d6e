#include "encoding.h"

#include "keccak.h"

enum { SHAKE128_RATE = 168 };

uint16_t packed_number(const uint8_t *bytes, int bits, int index) {
    int first = index * bits, last = first + bits - 1;
    uint32_t window = 0;
    for (int position = last / 8; position >= first / 8; position--)
        window = window << 8 | bytes[position];
    return (uint16_t)(window >> first % 8 & ((1u << bits) - 1));
}

void decode_key(polynomial *values, const uint8_t *bytes) {
    for (int index = 0; index < COEFFICIENTS; index++)
        values->at[index] = packed_number(bytes, KEY_BITS, index) % Q;
}

void decompress(polynomial *values, const uint8_t *bytes, int bits) {
    uint32_t half = 1u << (bits - 1);
    for (int index = 0; index < COEFFICIENTS; index++)
        values->at[index] = (uint16_t)(((uint32_t)packed_number(bytes, bits, index) * Q + half) >> bits);
}

void sample_matrix_entry(polynomial *entry, const uint8_t seed[SEED_BYTES], uint8_t row, uint8_t column) {
    keccak_state state = {0};
    for (unsigned position = 0; position < SEED_BYTES; position++)
        keccak_add_byte(&state, position, seed[position]);
    keccak_add_byte(&state, SEED_BYTES, column);
    keccak_add_byte(&state, SEED_BYTES + 1, row);
    keccak_add_byte(&state, SEED_BYTES + 2, SHAKE_SUFFIX);
    keccak_add_byte(&state, SHAKE128_RATE - 1, LAST_PADDING);

    int filled = 0;
    while (filled < COEFFICIENTS) {
        uint8_t block[SHAKE128_RATE];
        keccak_permute(&state);
        for (unsigned position = 0; position < SHAKE128_RATE; position++)
            block[position] = keccak_byte(&state, position);
        for (int index = 0; index < SHAKE128_RATE * 8 / KEY_BITS && filled < COEFFICIENTS; index++) {
            uint16_t candidate = packed_number(block, KEY_BITS, index);
            if (candidate < Q)
                entry->at[filled++] = candidate;
        }
    }
}
