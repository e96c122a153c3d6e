/* Calls the library as an application would. labels.txt says what is secret. */
#include "simon.h"

uint16_t plain_key[4], block[2], tag[2];
masked_word matches;
uint8_t is_accepted;

int main(void) {
    simon_key key;
    simon_load_key(&key, plain_key);
    simon_check_tag(&matches, &key, block, tag);
    if (masked_reveal(&matches))
        is_accepted = 1;
    return 0;
}
