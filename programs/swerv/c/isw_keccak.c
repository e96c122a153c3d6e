// 32 Keccak S-boxes with the multiplication of Ishai, Sahai and Wagner (2003), at -D ORDER=1 to 4.
//
// The masking is right value by value, so the compiled code is secure at that order with `--model value`.
// The compiler knows nothing of the pipeline, so in the default model one probe breaks every ORDER.

#include <stdint.h>

#ifndef ORDER
#define ORDER 1
#endif

#define SHARES (ORDER + 1)
#define WORDS 5

extern volatile uint32_t coco_rng;

uint32_t in[SHARES][WORDS];
uint32_t out[SHARES][WORDS];

#if ORDER == 1
// coco: secret row = in[20] ^ in+20[20]
// coco: output chi = out[20] ^ out+20[20]
#elif ORDER == 2
// coco: secret row = in[20] ^ in+20[20] ^ in+40[20]
// coco: output chi = out[20] ^ out+20[20] ^ out+40[20]
#elif ORDER == 3
// coco: secret row = in[20] ^ in+20[20] ^ in+40[20] ^ in+60[20]
// coco: output chi = out[20] ^ out+20[20] ^ out+40[20] ^ out+60[20]
#elif ORDER == 4
// coco: secret row = in[20] ^ in+20[20] ^ in+40[20] ^ in+60[20] ^ in+80[20]
// coco: output chi = out[20] ^ out+20[20] ^ out+40[20] ^ out+60[20] ^ out+80[20]
#else
#error "ORDER must be 1, 2, 3 or 4"
#endif

// An XOR that the compiler cannot regroup. It would otherwise be free to add two products before their mask.
static inline uint32_t add(uint32_t a, uint32_t b)
{
    uint32_t sum = a ^ b;
    __asm__("" : "+r"(sum));
    return sum;
}

static inline void multiply(uint32_t product[SHARES], const uint32_t a[SHARES], const uint32_t b[SHARES])
{
    for (int i = 0; i < SHARES; i++)
        product[i] = a[i] & b[i];

    for (int i = 0; i < SHARES; i++) {
        for (int j = i + 1; j < SHARES; j++) {
            uint32_t mask = coco_rng;
            product[i] = add(product[i], mask);
            product[j] = add(product[j], add(add(mask, a[i] & b[j]), a[j] & b[i]));
        }
    }
}

int main(void)
{
    for (int word = 0; word < WORDS; word++) {
        uint32_t a[SHARES], b[SHARES], product[SHARES];

        for (int i = 0; i < SHARES; i++) {
            a[i] = in[i][(word + 1) % WORDS];
            b[i] = in[i][(word + 2) % WORDS];
        }
        a[0] = ~a[0];
        multiply(product, a, b);
        for (int i = 0; i < SHARES; i++)
            out[i][word] = product[i] ^ in[i][word];
    }
    return 0;
}
