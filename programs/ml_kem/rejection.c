// The implicit rejection chooses its key by the AND of masking.h, so the condition stays shared.
#include "ml_kem.h"

void masked_accept_if(masked_seed *key, const masked_seed *accepted, masked_word condition) {
    for (int index = 0; index < SEED_WORDS; index++) {
        masked_word difference = masked_xor(key->word[index], accepted->word[index]);
        key->word[index] = masked_xor(key->word[index], masked_and(condition, difference));
    }
}
