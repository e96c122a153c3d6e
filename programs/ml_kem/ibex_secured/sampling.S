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
        // sampling.c:8  int main(void) {
        addi    sp, sp, -16
        sw      ra, 12(sp)
        sw      s0, 8(sp)
        sw      s1, 4(sp)
        // sampling.c:10  coefficients[index] = masked_binomial(bits, 4 * index);
        lui     s0, %hi(bits)
        addi    s0, s0, %lo(bits)
        lw      a0, 0(s0)
        lw      zero, -8(sp)            # fix: flushes a share in the data memory
        lw      a1, 4(s0)
        li      a2, 0
        call    masked_binomial
        lw      a4, 4(s0)               # fix: moved up, to keep shares apart
        lui     s1, %hi(coefficients)   # fix: moved up, to keep shares apart
        addi    s1, s1, %lo(coefficients) # fix: moved up, to keep shares apart
        li      a2, 4                   # fix: moved up, to keep shares apart
        li      a3, 0                   # fix: clears a share
        lw      zero, -8(sp)            # fix: flushes a share in the data memory
        lw      a3, 0(s0)
        sw      a0, 0(s1)
        mv      a0, a3                  # fix: moved up, to keep shares apart
        sw      zero, -8(sp)            # fix: flushes a share in the data memory
        sw      a1, 4(s1)
        mv      a1, a4
        call    masked_binomial
        lw      a4, 4(s0)               # fix: moved up, to keep shares apart
        li      a2, 8                   # fix: moved up, to keep shares apart
        li      a3, 0                   # fix: clears a share
        lw      zero, -8(sp)            # fix: flushes a share in the data memory
        lw      a3, 0(s0)
        sw      a0, 8(s1)
        mv      a0, a3                  # fix: moved up, to keep shares apart
        sw      zero, -8(sp)            # fix: flushes a share in the data memory
        sw      a1, 12(s1)
        mv      a1, a4
        call    masked_binomial
        lw      a4, 4(s0)               # fix: moved up, to keep shares apart
        li      a2, 12                  # fix: moved up, to keep shares apart
        li      a3, 0                   # fix: clears a share
        lw      zero, -8(sp)            # fix: flushes a share in the data memory
        lw      a3, 0(s0)
        sw      a0, 16(s1)
        mv      a0, a3                  # fix: moved up, to keep shares apart
        sw      zero, -8(sp)            # fix: flushes a share in the data memory
        sw      a1, 20(s1)
        mv      a1, a4
        call    masked_binomial
        lw      a4, 4(s0)               # fix: moved up, to keep shares apart
        li      a2, 16                  # fix: moved up, to keep shares apart
        li      a3, 0                   # fix: clears a share
        lw      zero, -8(sp)            # fix: flushes a share in the data memory
        lw      a3, 0(s0)
        sw      a0, 24(s1)
        mv      a0, a3                  # fix: moved up, to keep shares apart
        sw      zero, -8(sp)            # fix: flushes a share in the data memory
        sw      a1, 28(s1)
        mv      a1, a4
        call    masked_binomial
        lw      a4, 4(s0)               # fix: moved up, to keep shares apart
        li      a2, 20                  # fix: moved up, to keep shares apart
        li      a3, 0                   # fix: clears a share
        lw      zero, -8(sp)            # fix: flushes a share in the data memory
        lw      a3, 0(s0)
        sw      a0, 32(s1)
        mv      a0, a3                  # fix: moved up, to keep shares apart
        sw      zero, -8(sp)            # fix: flushes a share in the data memory
        sw      a1, 36(s1)
        mv      a1, a4
        call    masked_binomial
        lw      a4, 4(s0)               # fix: moved up, to keep shares apart
        li      a2, 24                  # fix: moved up, to keep shares apart
        li      a3, 0                   # fix: clears a share
        lw      zero, -8(sp)            # fix: flushes a share in the data memory
        lw      a3, 0(s0)
        sw      a0, 40(s1)
        mv      a0, a3                  # fix: moved up, to keep shares apart
        sw      zero, -8(sp)            # fix: flushes a share in the data memory
        sw      a1, 44(s1)
        mv      a1, a4
        call    masked_binomial
        lw      a4, 4(s0)               # fix: moved up, to keep shares apart
        li      a2, 28                  # fix: moved up, to keep shares apart
        li      a3, 0                   # fix: clears a share
        lw      zero, -8(sp)            # fix: flushes a share in the data memory
        lw      a3, 0(s0)
        sw      a0, 48(s1)
        mv      a0, a3                  # fix: moved up, to keep shares apart
        sw      zero, -8(sp)            # fix: flushes a share in the data memory
        sw      a1, 52(s1)
        mv      a1, a4
        call    masked_binomial
        sw      a0, 56(s1)
        // sampling.c:11  return 0;
        li      a0, 0                   # fix: moved up, to keep shares apart
        sw      zero, -8(sp)            # fix: flushes a share in the data memory
        sw      a1, 60(s1)
        lw      ra, 12(sp)
        lw      s0, 8(sp)
        lw      s1, 4(sp)
        addi    sp, sp, 16
        ret
.Lfunc_end0.0:
        .size main, .Lfunc_end0.0-main
        .type coefficients,@object
        .section .bss.coefficients,"aw",@nobits
        .weak coefficients
        .p2align 2, 0x0
coefficients:
        .zero 64
        .size coefficients, 64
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
        .section .text.masked_binomial,"ax",@progbits
        .globl masked_binomial
        .p2align 2
        .type masked_binomial,@function
masked_binomial:
        // sampling.c:8  masked_coefficient masked_binomial(masked_word word, int position) {
        addi    sp, sp, -32
        sw      ra, 28(sp)
        sw      s0, 24(sp)
        sw      s1, 20(sp)
        sw      s2, 16(sp)
        sw      s3, 12(sp)
        sw      s4, 8(sp)
        sw      s5, 4(sp)
        mv      s3, a2
        mv      s1, a1
        nop                             # fix: keeps shares apart in the register file
        mv      s2, a0
        // sampling.c:9  masked_coefficient sum = masked_zero();
        call    masked_zero
        mv      s0, a1
        lui     s4, 16
        addi    s4, s4, -1
        // sampling.c:5  return add_masked_bit(add_masked_bit(share, word, position), word, position + 1);
        and     a0, a0, s4
        mv      a1, s2
        mv      a3, s3                  # fix: moved up, to keep shares apart
        nop                             # fix: keeps shares apart in the register file
        mv      a2, s1
        call    add_masked_bit
        addi    a3, s3, 1
        mv      a2, s1                  # fix: moved up, to keep shares apart
        nop                             # fix: keeps shares apart in the register file
        mv      a1, s2
        call    add_masked_bit
        // polynomial.h:29  return least_residue(left - right);
        neg     a1, a0
        lui     a2, 1
        // masking.h:20  __asm__("" : "+r"(value));
        addi    s5, a2, -767
        // polynomial.h:20  uint32_t if_negative = opaque(0 - (opaque((uint32_t)number) >> 31));
        srai    a1, a1, 31
        // polynomial.h:21  return (uint16_t)opaque((uint32_t)number + (Q & if_negative));
        and     a1, a1, s5
        sub     a1, a1, a0
        // sampling.c:11  uint16_t negated = add_two_bits(subtract_mod_q(0, positive), word, position + 2);
        addi    a3, s3, 2
        // sampling.c:5  return add_masked_bit(add_masked_bit(share, word, position), word, position + 1);
        and     a0, a1, s4
        mv      a1, s2
        nop                             # fix: keeps shares apart in the register file
        mv      a2, s1
        call    add_masked_bit
        addi    a3, s3, 3
        mv      a2, s1                  # fix: moved up, to keep shares apart
        nop                             # fix: keeps shares apart in the register file
        mv      a1, s2
        call    add_masked_bit
        // polynomial.h:29  return least_residue(left - right);
        neg     a1, a0
        // polynomial.h:20  uint32_t if_negative = opaque(0 - (opaque((uint32_t)number) >> 31));
        srai    a1, a1, 31
        // polynomial.h:21  return (uint16_t)opaque((uint32_t)number + (Q & if_negative));
        and     a1, a1, s5
        sub     a1, a1, a0
        // sampling.c:12  sum.share[0] = subtract_mod_q(0, negated);
        and     a0, a1, s4
        li      a1, 0                   # fix: clears a share
        lw      ra, 28(sp)              # fix: moved up, to keep shares apart
        lw      s1, 20(sp)              # fix: moved up, to keep shares apart
        lw      s3, 12(sp)              # fix: moved up, to keep shares apart
        lw      s2, 16(sp)              # fix: moved up, to keep shares apart
        lw      s4, 8(sp)               # fix: moved up, to keep shares apart
        lw      s5, 4(sp)               # fix: moved up, to keep shares apart
        // sampling.c:14  }
        mv      a1, s0
        lw      s0, 24(sp)
        addi    sp, sp, 32
        ret
.Lfunc_end0.1:
        .size masked_binomial, .Lfunc_end0.1-masked_binomial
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
        lui     t1, 16                  # fix: moved up, to keep shares apart; another register, to keep shares apart
        // conversion.c:13  uint16_t second = (uint16_t)opaque(word.share[1] >> position & 1);
        srl     a2, a2, a3
        li      t2, 0                   # fix: clears a share
        nop                             # fix: keeps shares apart in the register file
        // polynomial.h:29  return least_residue(left - right);
        neg     t2, a0                  # fix: another register, to keep shares apart
        lui     a5, 1
        lui     a6, 1048575
        // conversion.c:12  uint16_t first = (uint16_t)opaque(word.share[0] >> position & 1);
        andi    a7, a1, 1
        addi    a1, t1, -1              # fix: moved up, to keep shares apart; reads that other register
        // masking.h:20  __asm__("" : "+r"(value));
        addi    t1, a5, -767            # fix: moved up, to keep shares apart; another register, to keep shares apart
        // conversion.c:13  uint16_t second = (uint16_t)opaque(word.share[1] >> position & 1);
        andi    t0, a2, 1
        addi    a3, a6, 767
        // polynomial.h:20  uint32_t if_negative = opaque(0 - (opaque((uint32_t)number) >> 31));
        srai    t2, t2, 31              # fix: another register, to keep shares apart
        // conversion.c:14  share = negated_if(share, second);
        and     a5, t0, a1
        // polynomial.h:21  return (uint16_t)opaque((uint32_t)number + (Q & if_negative));
        and     t2, t2, t1              # fix: moved up, to keep shares apart; another register, to keep shares apart
        // polynomial.h:25  return least_residue(left + right - Q);
        and     a6, a7, a1
        li      a7, 0                   # fix: clears a share
        // polynomial.h:25  return least_residue(left + right - Q);
        add     a6, a6, a3              # fix: moved up, to keep shares apart
        // polynomial.h:21  return (uint16_t)opaque((uint32_t)number + (Q & if_negative));
        sub     t2, t2, a0              # fix: moved up, to keep shares apart; another register, to keep shares apart
        // conversion.c:8  return (uint16_t)opaque(value ^ (change & opaque(0 - bit)));
        neg     t3, a5                  # fix: another register, to keep shares apart
        xor     t2, a0, t2              # fix: moved up, to keep shares apart; another register, to keep shares apart
        // conversion.c:7  uint32_t change = value ^ subtract_mod_q(0, value);
        and     a7, t3, a1              # fix: reads that other register
        // conversion.c:8  return (uint16_t)opaque(value ^ (change & opaque(0 - bit)));
        and     t2, t2, a7              # fix: another register, to keep shares apart
        xor     a0, t2, a0              # fix: reads that other register
        // polynomial.h:25  return least_residue(left + right - Q);
        and     a0, a0, a1
        add     a0, a6, a0
        nop                             # fix: keeps shares apart in the register file
        li      t4, 0                   # fix: clears a share
        nop                             # fix: keeps shares apart in the register file
        // masking.h:20  __asm__("" : "+r"(value));
        mv      t4, a0                  # fix: another register, to keep shares apart
        // polynomial.h:20  uint32_t if_negative = opaque(0 - (opaque((uint32_t)number) >> 31));
        srai    t4, t4, 31              # fix: another register, to keep shares apart
        // polynomial.h:21  return (uint16_t)opaque((uint32_t)number + (Q & if_negative));
        and     t4, t4, t1              # fix: another register, to keep shares apart
        add     a0, t4, a0              # fix: reads that other register
        nop                             # fix: keeps shares apart in the register file
        li      t5, 0                   # fix: clears a share
        nop                             # fix: keeps shares apart in the register file
        // conversion.c:7  uint32_t change = value ^ subtract_mod_q(0, value);
        and     t5, a0, a1              # fix: another register, to keep shares apart
        // polynomial.h:29  return least_residue(left - right);
        neg     a6, t5                  # fix: reads that other register
        // polynomial.h:20  uint32_t if_negative = opaque(0 - (opaque((uint32_t)number) >> 31));
        srai    a6, a6, 31
        // polynomial.h:21  return (uint16_t)opaque((uint32_t)number + (Q & if_negative));
        and     a6, a6, t1              # fix: reads that other register
        sub     a6, a6, t5              # fix: reads that other register
        // conversion.c:7  uint32_t change = value ^ subtract_mod_q(0, value);
        xor     a0, a6, a0
        nop                             # fix: keeps shares apart in the register file
        // conversion.c:8  return (uint16_t)opaque(value ^ (change & opaque(0 - bit)));
        and     a0, a7, a0
        nop                             # fix: keeps shares apart in the register file
        xor     a0, a0, t5              # fix: reads that other register
        nop                             # fix: keeps shares apart in the register file
        // polynomial.h:25  return least_residue(left + right - Q);
        and     a0, a0, a1
        add     a3, a5, a3
        add     a0, a3, a0
        // masking.h:20  __asm__("" : "+r"(value));
        mv      a3, a0
        // polynomial.h:20  uint32_t if_negative = opaque(0 - (opaque((uint32_t)number) >> 31));
        srai    a3, a3, 31
        // polynomial.h:21  return (uint16_t)opaque((uint32_t)number + (Q & if_negative));
        and     a2, a3, t1              # fix: reads that other register
        add     a0, a2, a0
        // conversion.c:17  return add_mod_q(share, second);
        and     a0, a0, a1
        ret
.Lfunc_end0.2:
        .size add_masked_bit, .Lfunc_end0.2-add_masked_bit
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
        neg     t1, a0                  # fix: another register, to keep shares apart
        lui     a2, 1
        // polynomial.h:20  uint32_t if_negative = opaque(0 - (opaque((uint32_t)number) >> 31));
        srai    a0, t1, 31              # fix: reads that other register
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
.Lfunc_end0.3:
        .size masked_zero, .Lfunc_end0.3-masked_zero
