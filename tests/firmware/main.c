#include "cipher.h"

const uint32_t round_constants[4] = {0x01020304, 0x1badcafe, 0x55aa00ff, 0x80000001};
uint32_t whitening = 0x0f0f0f0f;
static struct state state;

int main(void) {
    secure_round(&state, 2);
    return 0;
}
