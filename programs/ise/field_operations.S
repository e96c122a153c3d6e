// The operations of class F, one at a time. See operation.inc and common.inc for the defines.
//
// The affine map is the linear part of the AES S-box. Every form has its constants in registers beforehand.

#define FULL_ROUNDS 1
#include "field.inc"

#define X0      x16
#define X1      x17
#define Y0      x8
#define Y1      x9
#define MATRIX  0x8fc7e3f1f87c3e1f

#include "operation.inc"

.macro map matrix
#ifdef BASE
        transform X, X, \matrix
        refresh X
#else
        transform_share X0, X0, \matrix
#endif
.endm

.macro unmasked_product
.irp bit, 0, 1, 2, 3, 4, 5, 6, 7
  .if \bit
        double_word X0
  .endif
        add_term x19, X0, Y0, \bit, T, U
.endr
        mv      X0, x19
.endm

        .text
        .globl  _start
_start:
        prepare
#ifdef EXTENSION
        load_matrix x24, x25, MATRIX
#endif
operation f_sqr, boolean, none, boolean, "mask.f.sqr x16, x16", "map 0x9aab6c1b40100401", "map 0x9aab6c1b40100401"
operation f_mul, boolean, boolean, boolean, "mask.f.mul x16, x16, x8", "multiply x16, x17, x8, x9", unmasked_product
operation f_aff, boolean, none, boolean, "mask.f.aff x16, x16, x24", "map 0x8fc7e3f1f87c3e1f", "map 0x8fc7e3f1f87c3e1f"
end_of_operations
