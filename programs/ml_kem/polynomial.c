#include "polynomial.h"

enum { MINUS_INVERSE_OF_Q = 3327, INVERSE_OF_128 = 3303 }; // modulo 2^16, and modulo Q

// The powers of 17, by the bit-reversed exponent.
static const uint16_t ROOTS[COEFFICIENTS / 2] = {
       1, 1729, 2580, 3289, 2642,  630, 1897,  848, 1062, 1919,  193,  797, 2786, 3260,  569, 1746,
     296, 2447, 1339, 1476, 3046,   56, 2240, 1333, 1426, 2094,  535, 2882, 2393, 2879, 1974,  821,
     289,  331, 3253, 1756, 1197, 2304, 2277, 2055,  650, 1977, 2513,  632, 2865,   33, 1320, 1915,
    2319, 1435,  807,  452, 1438, 2868, 1534, 2402, 2647, 2617, 1481,  648, 2474, 3110, 1227,  910,
      17, 2761,  583, 2649, 1637,  723, 2288, 1100, 1409, 2662, 3281,  233,  756, 2156, 3015, 3050,
    1703, 1651, 2789, 1789, 1847,  952, 1461, 2687,  939, 2308, 2437, 2388,  733, 2337,  268,  641,
    1584, 2298, 2037, 3220,  375, 2549, 2090, 1645, 1063,  319, 2773,  757, 2099,  561, 2466, 2594,
    2804, 1092,  403, 1026, 1143, 2150, 2775,  886, 1722, 1212, 1874, 1029, 2110, 2935,  885, 2154,
};

// This is Montgomery's multiplication, with the factor scaled to make up for its division by 2^16.
uint16_t multiply_mod_q(uint16_t value, uint16_t factor) {
    uint32_t product = value * (((uint32_t)factor << 16) % Q);
    uint32_t multiple = product * MINUS_INVERSE_OF_Q & 0xffff;
    return least_residue((int32_t)((product + multiple * Q) >> 16) - Q);
}

void ntt(polynomial *values) {
    const uint16_t *root = &ROOTS[1];
    for (int half = COEFFICIENTS / 2; half >= 2; half /= 2) {
        for (uint16_t *block = values->at; block < values->at + COEFFICIENTS; block += 2 * half, root++) {
            for (int low = 0; low < half; low++) {
                uint16_t twisted = multiply_mod_q(block[low + half], *root);
                block[low + half] = subtract_mod_q(block[low], twisted);
                block[low] = add_mod_q(block[low], twisted);
            }
        }
    }
}

void inverse_ntt(polynomial *values) {
    const uint16_t *root = &ROOTS[COEFFICIENTS / 2 - 1];
    for (int half = 2; half <= COEFFICIENTS / 2; half *= 2) {
        for (uint16_t *block = values->at; block < values->at + COEFFICIENTS; block += 2 * half, root--) {
            for (int low = 0; low < half; low++) {
                uint16_t difference = subtract_mod_q(block[low + half], block[low]);
                block[low] = add_mod_q(block[low], block[low + half]);
                block[low + half] = multiply_mod_q(difference, *root);
            }
        }
    }
    for (int index = 0; index < COEFFICIENTS; index++)
        values->at[index] = multiply_mod_q(values->at[index], INVERSE_OF_128);
}

void add_polynomial(polynomial *sum, const polynomial *term) {
    for (int index = 0; index < COEFFICIENTS; index++)
        sum->at[index] = add_mod_q(sum->at[index], term->at[index]);
}

static uint16_t dot_product(const uint16_t values[2], uint16_t first_factor, uint16_t second_factor) {
    return add_mod_q(multiply_mod_q(values[0], first_factor), multiply_mod_q(values[1], second_factor));
}

// Each pair of coefficients is a polynomial modulo X^2 - root. Neighbouring pairs have opposite roots.
void add_product(polynomial *sum, const polynomial *values, const polynomial *factor) {
    for (int even = 0; even < COEFFICIENTS; even += 2) {
        uint16_t root = ROOTS[COEFFICIENTS / 4 + even / 4];
        if (even % 4)
            root = Q - root;
        uint16_t constant = factor->at[even], linear = factor->at[even + 1];
        const uint16_t *pair = &values->at[even];
        sum->at[even] = add_mod_q(sum->at[even], dot_product(pair, constant, multiply_mod_q(linear, root)));
        sum->at[even + 1] = add_mod_q(sum->at[even + 1], dot_product(pair, linear, constant));
    }
}
