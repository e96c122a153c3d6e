// Takes a uniformly shared state through two rounds.
#include "../driver.h"

// coco: secret state = state.share[0] ^ state.share[1]
masked_keccak_state state;

int main(void) {
    masked_keccak_round(&state, 0);
    masked_keccak_round(&state, 1);
    return 0;
}
