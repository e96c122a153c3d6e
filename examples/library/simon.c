#include "simon.h"

#ifndef ROUNDS
#define ROUNDS 32
#endif

/* Bit i is the constant of the key schedule's step i. */
#define SCHEDULE_CONSTANTS 0xb386a45fu

void simon_load_key(simon_key *key, const uint16_t plain[4]) {
    for (int i = 0; i < 4; i++)
        masked_split(&key->word[i], plain[i]);
}

/* Replaces the key of round `step` by the one that comes four rounds later. */
static void advance_key(masked_word words[4], unsigned step) {
    masked_word *oldest = &words[step % 4];
    masked_word mixed, rotated;
    masked_rotate_left(&mixed, &words[(step + 3) % 4], 13);
    masked_xor(&mixed, &mixed, &words[(step + 1) % 4]);
    masked_rotate_left(&rotated, &mixed, 15);
    masked_xor(oldest, oldest, &mixed);
    masked_xor(oldest, oldest, &rotated);
    oldest->share[0] ^= 0xfffc ^ (SCHEDULE_CONSTANTS >> step & 1);
}

static void apply_round(masked_word *target, const masked_word *source, const masked_word *round_key) {
    masked_word first, second;
    masked_rotate_left(&first, source, 1);
    masked_rotate_left(&second, source, 8);
    masked_and(&first, &first, &second);
    masked_rotate_left(&second, source, 2);
    masked_xor(target, target, &first);
    masked_xor(target, target, &second);
    masked_xor(target, target, round_key);
}

void simon_encrypt(masked_word result[2], const simon_key *key, const uint16_t block[2]) {
    simon_key schedule = *key;
    for (int i = 0; i < 2; i++)
        masked_split(&result[i], block[i]);
    for (unsigned round = 0; round < ROUNDS; round++) {
        apply_round(&result[(round + 1) % 2], &result[round % 2], &schedule.word[round % 4]);
        advance_key(schedule.word, round);
    }
}

void simon_check_tag(masked_word *matches, const simon_key *key, const uint16_t block[2], const uint16_t tag[2]) {
    masked_word equal_bits[2], rotated;
    simon_encrypt(equal_bits, key, block);
    for (int i = 0; i < 2; i++)
        equal_bits[i].share[0] ^= ~tag[i];
    masked_and(matches, &equal_bits[0], &equal_bits[1]);
    for (unsigned bits = 8; bits > 0; bits /= 2) {
        masked_rotate_left(&rotated, matches, bits);
        masked_and(matches, matches, &rotated);
    }
    for (int i = 0; i < 2; i++)
        matches->share[i] &= 1;
}
