// One lookup, for `coco mask`. -D TABLE=des_sbox or -D TABLE=aes_sbox chooses another table.

#include "sboxes.h"

#ifndef TABLE
#define TABLE present_sbox
#endif

uint8_t x; // coco: secret x
uint8_t y; // coco: output y

int main(void) {
    y = TABLE[x % sizeof TABLE];
    return 0;
}
