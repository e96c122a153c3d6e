// The masked full adder, instruction for instruction as this command prints it:
//
//   coco gadget 'sum = a ^ b ^ c' 'carry = a & b | c & (a ^ b)' --isa thumb2
//
// It needs no fresh mask. The sum is T6 ^ C0, so it keeps the mask of C. The carry is T9 ^ T12, which lie in the
// registers of A, so a chain of adders passes its carry in A.

#define A0      r2
#define A1      r3
#define B0      r4
#define B1      r5
#define C0      r6
#define C1      r7

#define T1      r8
#define T2      B1
#define T3      A0
#define T4      A1
#define T5      B1
#define T6      r9
#define T7      B0
#define T8      r8
#define T9      A0
#define T10     B1
#define T11     A1
#define T12     A1

.macro full_adder
        eor     T1, B1, C0
        eor     T2, B1, C1
        eor     T3, A0, T2
        eor     T4, A1, T3
        eor     T5, B0, T2
        eor     T6, B0, T4
        and     T7, B0, T1
        orr     T8, T1, C1
        eor     T9, T7, T8
        and     T10, T4, T5
        bic     T11, C0, T4
        eor     T12, T10, T11
.endm
