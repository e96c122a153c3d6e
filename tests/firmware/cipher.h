#include <stdint.h>

/* One word in two shares, and a mask. */
struct state {
    uint32_t share[2];
    uint32_t mask;
};

extern const uint32_t round_constants[4];
extern uint32_t whitening;

void refresh(struct state *state);
void secure_round(struct state *state, unsigned round);
void leaky_round(struct state *state, unsigned round);
