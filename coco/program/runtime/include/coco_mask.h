/* The masking extension of ise_core, for C. Loads and stores aside, each function is one instruction. */
#ifndef COCO_MASK_H
#define COCO_MASK_H

#include <stdint.h>

/* Two shares in a pair of registers. Each kind has a type of its own, so that mixing them up does not compile.
 * In memory, share 0 comes first. */
typedef struct { uint64_t pair; } mask_bool;  /* share 0 ^ share 1 */
typedef struct { uint64_t pair; } mask_arith; /* share 0 - share 1 */

#define COCO_INTRINSIC static inline __attribute__((always_inline, nodebug))

/* The constraint R asks for a pair. Every statement is volatile, since most draw fresh masks, and two alike must
 * not be merged. The & keeps a mask instruction from writing a share over the unmasked value. */
#define COCO_MASK(name, mnemonic, type)                                          \
    COCO_INTRINSIC type name(uint32_t value) {                                   \
        type r;                                                                  \
        __asm__ __volatile__(mnemonic " %0, %1" : "=&R"(r.pair) : "r"(value));   \
        return r;                                                                \
    }
#define COCO_UNMASK(name, mnemonic, type)                                        \
    COCO_INTRINSIC uint32_t name(type x) {                                       \
        uint32_t value;                                                          \
        __asm__ __volatile__(mnemonic " %0, %1" : "=r"(value) : "R"(x.pair));    \
        return value;                                                            \
    }
#define COCO_UNARY(name, mnemonic, result, type)                                 \
    COCO_INTRINSIC result name(type x) {                                         \
        result r;                                                                \
        __asm__ __volatile__(mnemonic " %0, %1" : "=R"(r.pair) : "R"(x.pair));   \
        return r;                                                                \
    }
#define COCO_BINARY(name, mnemonic, type)                                                         \
    COCO_INTRINSIC type name(type x, type y) {                                                    \
        type r;                                                                                   \
        __asm__ __volatile__(mnemonic " %0, %1, %2" : "=R"(r.pair) : "R"(x.pair), "R"(y.pair));   \
        return r;                                                                                 \
    }

COCO_UNARY(mask_b2a, "mask.b2a", mask_arith, mask_bool)
COCO_UNARY(mask_a2b, "mask.a2b", mask_bool, mask_arith)

COCO_MASK(mask_b_mask, "mask.b.mask", mask_bool)
COCO_UNMASK(mask_b_unmask, "mask.b.unmask", mask_bool)
COCO_UNARY(mask_b_remask, "mask.b.remask", mask_bool, mask_bool)
COCO_UNARY(mask_b_not, "mask.b.not", mask_bool, mask_bool)
COCO_BINARY(mask_b_and, "mask.b.and", mask_bool)
COCO_BINARY(mask_b_ior, "mask.b.ior", mask_bool)
COCO_BINARY(mask_b_xor, "mask.b.xor", mask_bool)
COCO_BINARY(mask_b_add, "mask.b.add", mask_bool)
COCO_BINARY(mask_b_sub, "mask.b.sub", mask_bool)

COCO_MASK(mask_a_mask, "mask.a.mask", mask_arith)
COCO_UNMASK(mask_a_unmask, "mask.a.unmask", mask_arith)
COCO_UNARY(mask_a_remask, "mask.a.remask", mask_arith, mask_arith)
COCO_BINARY(mask_a_add, "mask.a.add", mask_arith)
COCO_BINARY(mask_a_sub, "mask.a.sub", mask_arith)

COCO_UNARY(mask_f_sqr, "mask.f.sqr", mask_bool, mask_bool)
COCO_BINARY(mask_f_mul, "mask.f.mul", mask_bool)

/* Byte i of the public matrix is the image of bit i. */
COCO_INTRINSIC mask_bool mask_f_aff(mask_bool x, uint64_t matrix) {
    mask_bool r;
    __asm__ __volatile__("mask.f.aff %0, %1, %2" : "=R"(r.pair) : "R"(x.pair), "R"(matrix));
    return r;
}

COCO_INTRINSIC uint32_t rbgsamp(void) {
    uint32_t random;
    __asm__ __volatile__("rbgsamp %0" : "=r"(random));
    return random;
}

/* These are macros, so that the number of bits is a constant at any level of optimisation. */
#define COCO_SHIFT(mnemonic, x, bits)                                                                    \
    __extension__({                                                                                      \
        mask_bool coco_in = (x), coco_out;                                                               \
        __asm__ __volatile__(mnemonic " %0, %1, %2" : "=R"(coco_out.pair) : "R"(coco_in.pair), "i"(bits)); \
        coco_out;                                                                                        \
    })
#define mask_b_slli(x, bits) COCO_SHIFT("mask.b.slli", x, bits)
#define mask_b_srli(x, bits) COCO_SHIFT("mask.b.srli", x, bits)
#define mask_b_rori(x, bits) COCO_SHIFT("mask.b.rori", x, bits)

/* A plain assignment loads or stores one share right after the other, which leaks. These keep them apart. */
#define COCO_ACCESS(load, store, type)                                                \
    COCO_INTRINSIC type load(const type *from) {                                      \
        type r;                                                                       \
        __asm__ __volatile__("lw %0, 0(%1); nop; coco.odd lw, %0, 4(%1); nop"         \
                             : "=&R"(r.pair) : "r"(from), "m"(*from));                \
        return r;                                                                     \
    }                                                                                 \
    COCO_INTRINSIC void store(type *to, type x) {                                     \
        __asm__ __volatile__("nop; sw %1, 0(%2); nop; coco.odd sw, %1, 4(%2); nop"    \
                             : "=m"(*to) : "R"(x.pair), "r"(to));                     \
    }

COCO_ACCESS(mask_b_load, mask_b_store, mask_bool)
COCO_ACCESS(mask_a_load, mask_a_store, mask_arith)

#endif
