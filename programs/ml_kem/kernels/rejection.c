// Chooses one of two keys.
#include "../driver.h"

// coco: secret rejected = rejected_shares.[0] ^ rejected_shares.[1]
// coco: secret accepted = accepted_shares.[0] ^ accepted_shares.[1]
// coco: secret condition = condition.share[0] ^ condition.share[1]
uint32_t rejected_shares[2][SEED_WORDS], accepted_shares[2][SEED_WORDS];
masked_seed key, accepted;
masked_word condition;

int main(void) {
    seed_from_shares(&key, rejected_shares);
    seed_from_shares(&accepted, accepted_shares);
    masked_accept_if(&key, &accepted, condition);
    return 0;
}
