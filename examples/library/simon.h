/* The block cipher Simon32/64 of Beaulieu, Shors, Smith, Treatman-Clark, Weeks and Wingers, masked. */
#ifndef SIMON_H
#define SIMON_H

#include "masked.h"

typedef struct {
    masked_word word[4];
} simon_key;

/* Splits a plain key into shares. Its first word is the first round key. */
void simon_load_key(simon_key *key, const uint16_t plain[4]);

/* Encrypts a public block. The result stays masked. */
void simon_encrypt(masked_word result[2], const simon_key *key, const uint16_t block[2]);

/* Sets bit 0 of `matches` if `tag` is the encryption of `block`, and clears all other bits. */
void simon_check_tag(masked_word *matches, const simon_key *key, const uint16_t block[2], const uint16_t tag[2]);

#endif
