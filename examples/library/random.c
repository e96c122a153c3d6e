#include <stdio.h>
#include <stdlib.h>

#include "masked.h"

uint16_t random_word(void) {
    static FILE *device;
    uint16_t word;
    if (!device)
        device = fopen("/dev/urandom", "rb");
    if (!device || fread(&word, sizeof word, 1, device) != 1)
        abort();
    return word;
}
