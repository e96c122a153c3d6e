// FLAWED, in place of zero.c: twelve random bits are reduced modulo Q, so the masks below 767 are twice as likely.
#include "../gadgets.h"

masked_coefficient masked_zero(void) {
    uint16_t mask = least_residue((int32_t)(random_word() & 0xfff) - Q);
    return (masked_coefficient){{subtract_mod_q(0, mask), mask}};
}
