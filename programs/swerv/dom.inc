// The domain-oriented AND of Gross, Mangard and Korak (2016), for any number of shares.
//
// Against d probes, each probe may learn one share of each secret and no more. So every cross product is
// masked and leaves the pipeline on its own, and only then does a domain add up its terms.

#include "padding.inc"

// y = one share of a & b. `a` and `b` are the shares of y's own domain. Each other domain follows as a
// triple: its share of b, the mask that the two domains have in common, and a register for their term.
// y and the terms' registers must be wiped before.
.macro dom_share y, a, b, others:vararg
        dom_cross \a, \others
        and     \y, \a, \b
        dom_sum \y, \others
.endm

.macro dom_cross a, b, mask, term, others:vararg
        and     \term, \a, \b
        xor     \term, \term, \mask
        separate APART
.ifnb \others
        dom_cross \a, \others
.endif
.endm

.macro dom_sum y, b, mask, term, others:vararg
        xor     \y, \y, \term
.ifnb \others
        dom_sum \y, \others
.endif
.endm
