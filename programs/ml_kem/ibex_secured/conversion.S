// Repaired for ibex_secured with --ram macro at order 1, in the glitch+transition model.
        .option norelax
        .option norvc
# coco: random from random_word
# coco: random from random_below_q mod 3329 as u16
# coco: secret bits = bits+0[4] ^ bits+4[4]
        .globl random_below_q
        .globl random_word
        .section .text.main,"ax",@progbits
        .weak main
        .p2align 2
        .type main,@function
main:
        // conversion.c:8  int main(void) {
        addi    sp, sp, -16
        sw      ra, 12(sp)
        sw      s0, 8(sp)
        sw      s1, 4(sp)
        sw      s2, 0(sp)
        // conversion.c:10  coefficients[position] = masked_zero();
        call    masked_zero
        lui     s0, %hi(coefficients)
        addi    s0, s0, %lo(coefficients)
        // conversion.c:11  coefficients[position].share[0] = add_masked_bit((uint16_t)coefficients[position].share[0], bits, position);
        lui     s1, %hi(bits)
        addi    s1, s1, %lo(bits)
        // conversion.c:10  coefficients[position] = masked_zero();
        sw      a0, 0(s0)
        sw      a1, 4(s0)
        // conversion.c:11  coefficients[position].share[0] = add_masked_bit((uint16_t)coefficients[position].share[0], bits, position);
        lw      a1, 0(s1)
        lw      zero, -8(sp)            # fix: flushes a share in the data memory
        lw      a2, 4(s1)
        lui     a3, 16
        addi    s2, a3, -1
        and     a0, a0, s2
        li      a3, 0
        call    add_masked_bit
        sw      zero, 0(s0)             # fix: clears a share before it is overwritten
        lw      zero, -8(sp)            # fix: flushes a share in the data memory
        sw      a0, 0(s0)
        // conversion.c:10  coefficients[position] = masked_zero();
        call    masked_zero
        // conversion.c:11  coefficients[position].share[0] = add_masked_bit((uint16_t)coefficients[position].share[0], bits, position);
        lw      a4, 0(s1)
        lw      zero, -8(sp)            # fix: flushes a share in the data memory
        lw      a2, 4(s1)
        // conversion.c:10  coefficients[position] = masked_zero();
        sw      a0, 8(s0)
        sw      a1, 12(s0)
        // conversion.c:11  coefficients[position].share[0] = add_masked_bit((uint16_t)coefficients[position].share[0], bits, position);
        and     a0, a0, s2
        li      a3, 1
        nop                             # fix: keeps shares apart in the register file
        mv      a1, a4
        call    add_masked_bit
        sw      zero, 8(s0)             # fix: clears a share before it is overwritten
        lw      zero, -8(sp)            # fix: flushes a share in the data memory
        sw      a0, 8(s0)
        // conversion.c:13  return 0;
        li      a0, 0
        lw      ra, 12(sp)
        lw      s0, 8(sp)
        lw      s1, 4(sp)
        lw      s2, 0(sp)
        addi    sp, sp, 16
        ret
.Lfunc_end0.0:
        .size main, .Lfunc_end0.0-main
        .type coefficients,@object
        .section .bss.coefficients,"aw",@nobits
        .weak coefficients
        .p2align 2, 0x0
coefficients:
        .zero 16
        .size coefficients, 16
        .type bits,@object
        .section .bss.bits,"aw",@nobits
        .weak bits
        .p2align 2, 0x0
bits:
        .zero 8
        .size bits, 8
        .text
        .p2align 2
        .globl random_below_q
        .globl random_word
        .section .text.add_masked_bit,"ax",@progbits
        .globl add_masked_bit
        .p2align 2
        .type add_masked_bit,@function
add_masked_bit:
        // conversion.c:12  uint16_t first = (uint16_t)opaque(word.share[0] >> position & 1);
        srl     a1, a1, a3
        // polynomial.h:29  return least_residue(left - right);
        neg     a4, a0                  # fix: moved up, to keep shares apart
        lui     a6, 1048575             # fix: moved up, to keep shares apart
        // conversion.c:13  uint16_t second = (uint16_t)opaque(word.share[1] >> position & 1);
        srl     a2, a2, a3
        lui     a3, 16
        lui     a5, 1
        // conversion.c:12  uint16_t first = (uint16_t)opaque(word.share[0] >> position & 1);
        andi    a7, a1, 1
        addi    a1, a3, -1              # fix: moved up, to keep shares apart
        addi    a3, a6, 767             # fix: moved up, to keep shares apart
        // conversion.c:13  uint16_t second = (uint16_t)opaque(word.share[1] >> position & 1);
        andi    t0, a2, 1
        // masking.h:20  __asm__("" : "+r"(value));
        addi    a2, a5, -767
        // polynomial.h:20  uint32_t if_negative = opaque(0 - (opaque((uint32_t)number) >> 31));
        srai    a4, a4, 31
        // conversion.c:14  share = negated_if(share, second);
        and     a5, t0, a1
        // polynomial.h:21  return (uint16_t)opaque((uint32_t)number + (Q & if_negative));
        and     a4, a4, a2              # fix: moved up, to keep shares apart
        // polynomial.h:25  return least_residue(left + right - Q);
        and     a6, a7, a1
        li      a7, 0                   # fix: clears a share
        // polynomial.h:25  return least_residue(left + right - Q);
        add     a6, a6, a3              # fix: moved up, to keep shares apart
        // polynomial.h:21  return (uint16_t)opaque((uint32_t)number + (Q & if_negative));
        sub     a4, a4, a0              # fix: moved up, to keep shares apart
        xor     a4, a0, a4              # fix: moved up, to keep shares apart
        // conversion.c:8  return (uint16_t)opaque(value ^ (change & opaque(0 - bit)));
        neg     a7, a5
        // conversion.c:7  uint32_t change = value ^ subtract_mod_q(0, value);
        and     a7, a7, a1
        // conversion.c:8  return (uint16_t)opaque(value ^ (change & opaque(0 - bit)));
        and     a4, a4, a7
        xor     a0, a4, a0
        li      a4, 0                   # fix: clears a share
        // polynomial.h:25  return least_residue(left + right - Q);
        and     a0, a0, a1
        add     a0, a6, a0
        // masking.h:20  __asm__("" : "+r"(value));
        mv      a4, a0
        // polynomial.h:20  uint32_t if_negative = opaque(0 - (opaque((uint32_t)number) >> 31));
        srai    a4, a4, 31
        // polynomial.h:21  return (uint16_t)opaque((uint32_t)number + (Q & if_negative));
        and     a4, a4, a2
        add     a0, a4, a0
        // conversion.c:7  uint32_t change = value ^ subtract_mod_q(0, value);
        and     a4, a0, a1
        // polynomial.h:29  return least_residue(left - right);
        neg     a6, a4
        // polynomial.h:20  uint32_t if_negative = opaque(0 - (opaque((uint32_t)number) >> 31));
        srai    a6, a6, 31
        // polynomial.h:21  return (uint16_t)opaque((uint32_t)number + (Q & if_negative));
        and     a6, a6, a2
        sub     a6, a6, a4
        // conversion.c:7  uint32_t change = value ^ subtract_mod_q(0, value);
        xor     a0, a6, a0
        // conversion.c:8  return (uint16_t)opaque(value ^ (change & opaque(0 - bit)));
        and     a0, a7, a0
        xor     a0, a0, a4
        // polynomial.h:25  return least_residue(left + right - Q);
        and     a0, a0, a1
        add     a3, a5, a3
        add     a0, a3, a0
        // masking.h:20  __asm__("" : "+r"(value));
        mv      a3, a0
        // polynomial.h:20  uint32_t if_negative = opaque(0 - (opaque((uint32_t)number) >> 31));
        srai    a3, a3, 31
        // polynomial.h:21  return (uint16_t)opaque((uint32_t)number + (Q & if_negative));
        and     a2, a3, a2
        add     a0, a2, a0
        // conversion.c:17  return add_mod_q(share, second);
        and     a0, a0, a1
        ret
.Lfunc_end0.1:
        .size add_masked_bit, .Lfunc_end0.1-add_masked_bit
        .text
        .p2align 2
        .globl random_below_q
        .globl random_word
        .section .text.masked_zero,"ax",@progbits
        .globl masked_zero
        .p2align 2
        .type masked_zero,@function
masked_zero:
        // zero.c:4  masked_coefficient masked_zero(void) {
        addi    sp, sp, -16
        sw      ra, 12(sp)
        // zero.c:5  uint16_t mask = random_below_q();
        call    random_below_q
        mv      a1, a0
        // polynomial.h:29  return least_residue(left - right);
        neg     a0, a0
        lui     a2, 1
        // polynomial.h:20  uint32_t if_negative = opaque(0 - (opaque((uint32_t)number) >> 31));
        srai    a0, a0, 31
        // masking.h:20  __asm__("" : "+r"(value));
        addi    a2, a2, -767
        // polynomial.h:21  return (uint16_t)opaque((uint32_t)number + (Q & if_negative));
        and     a0, a0, a2
        sub     a0, a0, a1
        // zero.c:6  return (masked_coefficient){{subtract_mod_q(0, mask), mask}};
        slli    a0, a0, 16
        srli    a0, a0, 16
        // zero.c:7  }
        lw      ra, 12(sp)
        addi    sp, sp, 16
        ret
.Lfunc_end0.2:
        .size masked_zero, .Lfunc_end0.2-masked_zero
