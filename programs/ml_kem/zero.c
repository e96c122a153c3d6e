// A fresh sharing of zero, to which conversion.c adds its bits.
#include "gadgets.h"

masked_coefficient masked_zero(void) {
    uint16_t mask = random_below_q();
    return (masked_coefficient){{subtract_mod_q(0, mask), mask}};
}
