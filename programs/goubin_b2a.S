// Boolean to arithmetic masking on 32 bits, after Goubin (2001): from x = X ^ R to x = A + R.
//
// f(G) = (X ^ G) - G is affine in G over GF(2), so A = f(R) = f(G) ^ X ^ f(G ^ R) for a random G.
//
// These are the textbook's seven operations and its one mask. Glitches call for no further mask here: each
// subtraction mixes all bits of its operands, but those are independent of x even together, and the last XOR,
// whose operands are not, keeps the bit positions apart. What differs is three nops, since consecutive
// instructions are seen together, and a register of its own for G ^ R. Without any one nop, x leaks.

#define X       x5
#define R       x6
#define G       x7
#define T       x8
#define H       x9
#define A       x10

# coco: secret x = X ^ R
# coco: random G
# coco: output y = A + R

        .text
        .globl  _start
_start:
        xor     T, X, G
        sub     T, T, G
        xor     T, T, X                 # f(G) ^ X
        nop                             # X above, R below
        xor     H, G, R
        nop                             # R above, X below
        xor     A, X, H
        sub     A, A, H                 # f(G ^ R)
        nop                             # all bits of X and G ^ R above, a function of G below
        xor     A, A, T                 # f(R)
        ebreak
