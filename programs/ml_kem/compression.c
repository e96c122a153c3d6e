// Each share is scaled from modulo Q to modulo a power of two, with enough further bits that the rounding errors
// cannot reach the result. That is from Coron, Gérard, Montoya and Zeitoun, "High-order Polynomial Comparison and
// Masking Lattice-based Encryption". A bitsliced adder then joins the shares, as in Bronchain and Cassiers,
// "Bitslicing Arithmetic/Boolean Masking Conversions for Fun and Profit".
#include "gadgets.h"

// No scaled coefficient comes nearer to a step of the result than 2^13 / 2Q, and two roundings err by less.
enum { GUARD_BITS = 13, FRACTION_BITS = 20 };

// Returns share * 2^width / Q to within 0.504.
static uint32_t scaled(uint32_t share, int width) {
    uint32_t whole = (1u << width) / Q;
    uint32_t fraction = ((1u << width) % Q << FRACTION_BITS) / Q;
    return share * whole + ((share * fraction + (1u << (FRACTION_BITS - 1))) >> FRACTION_BITS);
}

static uint32_t plane_of(const uint32_t numbers[GROUP], int bit) {
    uint32_t plane = 0;
    for (int index = 0; index < GROUP; index++)
        plane |= (numbers[index] >> bit & 1) << index;
    return plane;
}

void masked_compress(masked_word *planes, int bits, const masked_polynomial *values, int group) {
    int width = bits + GUARD_BITS;
    uint32_t terms[2][GROUP];
    for (int share = 0; share < 2; share++) {
        uint32_t rounding = share == 0 ? 1u << (GUARD_BITS - 1) : 0;
        for (int index = 0; index < GROUP; index++)
            terms[share][index] = scaled(values->share[share].at[GROUP * group + index], width) + rounding;
    }

    masked_word carry = masked_split(0);
    for (int bit = 0; bit < width; bit++) {
        masked_word first = masked_split(plane_of(terms[0], bit));
        masked_word second = masked_split(plane_of(terms[1], bit));
        masked_word half_sum = masked_xor(first, second);
        if (bit >= GUARD_BITS)
            planes[bit - GUARD_BITS] = masked_xor(half_sum, carry);
        carry = masked_xor(first, masked_and(half_sum, masked_xor(first, carry)));
    }
}
