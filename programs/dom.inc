// The domain-oriented AND of Gross, Mangard and Korak (2016), for any number of shares.
//
// Against d probes, each probe may learn one share of each secret and no more. A probe sees two consecutive
// instructions and what they overwrite, so every product gets a clean register and a nop of its own.

#define PRODUCT x31

// y = one share of a & b. `a` and `b` are the shares of y's own domain. Each other domain follows as a pair:
// its share of b, and the mask that the two domains have in common.
.macro dom_share y, a, b, others:vararg
        and     \y, \a, \b
        dom_cross \y, \a, \others
.endm

// y ^= (a & b) ^ mask, for each pair of b and mask.
.macro dom_cross y, a, b, mask, others:vararg
        xor     \y, \y, \mask           # the mask goes in before the product that it hides
        nop
        and     PRODUCT, \a, \b
        xor     \y, \y, PRODUCT
        li      PRODUCT, 0
        nop
.ifnb \others
        dom_cross \y, \a, \others
.endif
.endm
