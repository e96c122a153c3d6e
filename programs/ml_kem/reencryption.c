// Encrypts the message again, and compares each polynomial with the ciphertext's as soon as it is made.
#include "gadgets.h"
#include "ml_kem.h"

enum { NOISE_BITS = 4, NOISE_WORDS = COEFFICIENTS * NOISE_BITS / 32, HALF_OF_Q = (Q + 1) / 2 };

static void add_coefficient(masked_polynomial *sum, int index, masked_coefficient term) {
    for (int share = 0; share < 2; share++)
        sum->share[share].at[index] = add_mod_q(sum->share[share].at[index], (uint16_t)term.share[share]);
}

static void add_noise(masked_polynomial *sum, const masked_seed *coins, uint8_t nonce) {
    masked_word bits[NOISE_WORDS];
    masked_shake256(bits, NOISE_WORDS, coins, &nonce, 1);
    for (int index = 0; index < COEFFICIENTS; index++) {
        int position = NOISE_BITS * index;
        add_coefficient(sum, index, masked_binomial(bits[position / 32], position % 32));
    }
}

static void add_message(masked_polynomial *sum, const masked_seed *message) {
    for (int index = 0; index < COEFFICIENTS; index++) {
        masked_coefficient term = masked_zero();
        term.share[0] = add_masked_bit((uint16_t)term.share[0], message->word[index / 32], index % 32);
        for (int share = 0; share < 2; share++)
            term.share[share] = multiply_mod_q((uint16_t)term.share[share], HALF_OF_Q);
        add_coefficient(sum, index, term);
    }
}

// Multiplies y by a column of the matrix. The column after the last is the public key's vector t.
static void multiply_column(
    masked_polynomial *product, const masked_polynomial y[RANK], const ml_kem_public_key *key, uint8_t column) {
    *product = (masked_polynomial){0};
    for (uint8_t row = 0; row < RANK; row++) {
        polynomial entry;
        if (column < RANK)
            sample_matrix_entry(&entry, key->matrix_seed, row, column);
        else
            decode_key(&entry, key->t[row]);
        for (int share = 0; share < 2; share++)
            add_product(&product->share[share], &y[row].share[share], &entry);
    }
    for (int share = 0; share < 2; share++)
        inverse_ntt(&product->share[share]);
}

static masked_word compare(masked_word equal, const masked_polynomial *values, const uint8_t *bytes, int bits) {
    for (int group = 0; group < GROUPS; group++) {
        uint32_t expected[U_BITS] = {0};
        for (int index = 0; index < GROUP; index++) {
            uint32_t number = packed_number(bytes, bits, GROUP * group + index);
            for (int bit = 0; bit < bits; bit++)
                expected[bit] |= (number >> bit & 1) << index;
        }
        masked_word planes[U_BITS];
        masked_compress(planes, bits, values, group);
        equal = masked_still_equal(equal, planes, expected, bits);
    }
    return equal;
}

masked_word masked_encrypts_to(
    const masked_seed *message, const masked_seed *coins, const ml_kem_public_key *key,
    const ml_kem_ciphertext *ciphertext) {
    masked_polynomial y[RANK] = {0};
    for (uint8_t row = 0; row < RANK; row++) {
        add_noise(&y[row], coins, row);
        for (int share = 0; share < 2; share++)
            ntt(&y[row].share[share]);
    }

    masked_word equal = masked_split(UINT32_MAX);
    masked_polynomial part;
    for (uint8_t column = 0; column < RANK; column++) {
        multiply_column(&part, y, key, column);
        add_noise(&part, coins, RANK + column);
        equal = compare(equal, &part, ciphertext->u[column], U_BITS);
    }
    multiply_column(&part, y, key, RANK);
    add_noise(&part, coins, 2 * RANK);
    add_message(&part, message);
    return masked_all_set(compare(equal, &part, ciphertext->v, V_BITS));
}
