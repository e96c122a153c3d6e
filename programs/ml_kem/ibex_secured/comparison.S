// Repaired for ibex_secured with --ram macro at order 1, in the glitch+transition model.
        .option norelax
        .option norvc
# coco: random from random_word
# coco: random from random_below_q mod 3329
# coco: secret planes = shares+0[32] ^ shares+32[32]
        .globl random_below_q
        .globl random_word
        .section .text.main,"ax",@progbits
        .weak main
        .p2align 2
        .type main,@function
main:
        // comparison.c:10  int main(void) {
        addi    sp, sp, -16
        sw      ra, 12(sp)
        sw      s0, 8(sp)
        sw      s1, 4(sp)
        sw      s2, 0(sp)
        li      a1, 32
        lui     a0, %hi(expected)
        addi    a0, a0, %lo(expected)
        lui     a2, 269413
        lui     a3, 3
        addi    a2, a2, -403
        addi    a3, a3, 57
        addi    a4, a0, 32
.LBB0_1.0:
        // driver.h:25  state = state * 1103515245 + 12345;
        mul     a1, a1, a2
        add     a1, a1, a3
        // driver.h:26  ((uint8_t *)object)[index] = (uint8_t)(state >> 24);
        srli    a5, a1, 24
        sb      a5, 0(a0)
        // driver.h:24  for (unsigned index = 0; index < size; index++) {
        addi    a0, a0, 1
        bne     a0, a4, .LBB0_1.0
        // driver.h:10  seed->word[index].share[share] = shares[share][index];
        lui     a0, %hi(shares)
        addi    a0, a0, %lo(shares)
        lw      a1, 0(a0)
        lui     s0, %hi(planes)
        addi    s0, s0, %lo(planes)
        sw      a1, 0(s0)
        lw      a1, 4(a0)
        sw      a1, 8(s0)
        lw      a1, 8(a0)
        sw      a1, 16(s0)
        lw      a1, 12(a0)
        sw      a1, 24(s0)
        lw      a1, 16(a0)
        sw      a1, 32(s0)
        lw      a1, 20(a0)
        sw      a1, 40(s0)
        lw      a1, 24(a0)
        sw      a1, 48(s0)
        lw      a1, 28(a0)
        sw      a1, 56(s0)
        lw      a1, 32(a0)
        sw      a1, 4(s0)
        lw      a1, 36(a0)
        sw      a1, 12(s0)
        lw      a1, 40(a0)
        sw      a1, 20(s0)
        lw      a1, 44(a0)
        sw      a1, 28(s0)
        lw      a1, 48(a0)
        sw      a1, 36(s0)
        lw      a1, 52(a0)
        sw      a1, 44(s0)
        lw      a1, 56(a0)
        sw      a1, 52(s0)
        lw      a0, 60(a0)
        addi    s1, s0, 32
        sw      a0, 60(s0)
        // masking.h:29  uint32_t mask = random_word();
        call    random_word
        mv      a1, a0
        // masking.h:30  return (masked_word){{opaque(word.share[0] ^ mask), opaque(word.share[1] ^ mask)}};
        not     a0, a0
        // comparison.c:15  equal = masked_still_equal(equal, &planes.word[first], &expected[first], V_BITS);
        lui     s2, %hi(expected)
        addi    s2, s2, %lo(expected)
        li      a4, 4
        mv      a2, s0
        mv      a3, s2
        call    masked_still_equal
        addi    a3, s2, 16
        nop                             # fix: keeps shares apart in the register file
        li      a4, 4
        nop                             # fix: keeps shares apart in the register file
        mv      a2, s1
        call    masked_still_equal
        // comparison.c:16  result = masked_all_set(equal);
        call    masked_all_set
        lui     a2, %hi(result)
        addi    a2, a2, %lo(result)
        sw      a0, 0(a2)
        // comparison.c:17  return 0;
        li      a0, 0                   # fix: moved up, to keep shares apart
        sw      zero, -8(sp)            # fix: flushes a share in the data memory
        sw      a1, 4(a2)
        lw      ra, 12(sp)
        lw      s0, 8(sp)
        lw      s1, 4(sp)
        lw      s2, 0(sp)
        addi    sp, sp, 16
        ret
.Lfunc_end0.0:
        .size main, .Lfunc_end0.0-main
        .type expected,@object
        .section .bss.expected,"aw",@nobits
        .weak expected
        .p2align 2, 0x0
expected:
        .zero 32
        .size expected, 32
        .type planes,@object
        .section .bss.planes,"aw",@nobits
        .weak planes
        .p2align 2, 0x0
planes:
        .zero 64
        .size planes, 64
        .type shares,@object
        .section .bss.shares,"aw",@nobits
        .weak shares
        .p2align 2, 0x0
shares:
        .zero 64
        .size shares, 64
        .type result,@object
        .section .bss.result,"aw",@nobits
        .weak result
        .p2align 2, 0x0
result:
        .zero 8
        .size result, 8
        .text
        .p2align 2
        .globl random_below_q
        .globl random_word
        .section .text.masked_still_equal,"ax",@progbits
        .globl masked_still_equal
        .p2align 2
        .type masked_still_equal,@function
masked_still_equal:
        // equality.c:5  masked_word masked_still_equal(masked_word equal, const masked_word *planes, const uint32_t *expected, int bits) {
        addi    sp, sp, -32
        sw      ra, 28(sp)
        sw      s0, 24(sp)
        sw      s1, 20(sp)
        sw      s2, 16(sp)
        sw      s3, 12(sp)
        sw      s4, 8(sp)
        sw      s5, 4(sp)
        sw      s6, 0(sp)
        mv      s1, a1
        nop                             # fix: keeps shares apart in the register file
        mv      s2, a0
        // equality.c:6  for (int bit = 0; bit < bits; bit++)
        blez    a4, .LBB0_3
        mv      s0, a3
        addi    s3, a2, 4
        slli    a4, a4, 2
        add     s4, a3, a4
.LBB0_2:
        // equality.c:7  equal = masked_and(equal, masked_xor_public(planes[bit], ~expected[bit]));
        lw      a0, 0(s0)
        lw      s5, 0(s3)               # fix: moved up, to keep shares apart
        lw      zero, -8(sp)            # fix: flushes a share in the data memory
        lw      a1, -4(s3)
        // masking.h:42  return (masked_word){{opaque(word.share[0] ^ value), word.share[1]}};
        xor     a0, a0, a1
        not     s6, a0
        // masking.h:54  uint32_t mask = random_word();
        call    random_word
        // masking.h:57  uint32_t crossing = opaque(opaque(left.share[own] & right.share[1 - own]) ^ mask);
        and     t0, s5, s2              # fix: another register, to keep shares apart
        // equality.c:6  for (int bit = 0; bit < bits; bit++)
        addi    s0, s0, 4               # fix: moved up, to keep shares apart
        // masking.h:58  product.share[own] = opaque(opaque(left.share[own] & right.share[own]) ^ crossing);
        and     a2, s6, s2
        // equality.c:6  for (int bit = 0; bit < bits; bit++)
        addi    s3, s3, 8               # fix: moved up, to keep shares apart
        // masking.h:57  uint32_t crossing = opaque(opaque(left.share[own] & right.share[1 - own]) ^ mask);
        and     a3, s6, s1
        nop                             # fix: keeps shares apart in the register file
        xor     t1, a3, a0              # fix: moved up, to keep shares apart; another register, to keep shares apart
        nop                             # fix: keeps shares apart in the register file
        // masking.h:58  product.share[own] = opaque(opaque(left.share[own] & right.share[own]) ^ crossing);
        and     a4, s5, s1
        xor     s1, a4, t1              # fix: moved up, to keep shares apart; reads that other register
        nop                             # fix: keeps shares apart in the register file
        // masking.h:57  uint32_t crossing = opaque(opaque(left.share[own] & right.share[1 - own]) ^ mask);
        xor     t2, t0, a0              # fix: another register, to keep shares apart
        nop                             # fix: keeps shares apart in the register file
        // masking.h:58  product.share[own] = opaque(opaque(left.share[own] & right.share[own]) ^ crossing);
        xor     s2, a2, t2              # fix: reads that other register
        bne     s0, s4, .LBB0_2
.LBB0_3:
        li      a0, 0                   # fix: clears a share
        // equality.c:8  return equal;
        mv      a0, s2
        nop                             # fix: keeps shares apart in the register file
        mv      a1, s1
        lw      ra, 28(sp)
        lw      s0, 24(sp)
        lw      s1, 20(sp)
        lw      s2, 16(sp)
        lw      s3, 12(sp)
        lw      s4, 8(sp)
        lw      s5, 4(sp)
        lw      s6, 0(sp)
        addi    sp, sp, 32
        ret
.Lfunc_end0.1:
        .size masked_still_equal, .Lfunc_end0.1-masked_still_equal
        .text
        .p2align 2
        .globl random_below_q
        .globl random_word
        .section .text.masked_all_set,"ax",@progbits
        .globl masked_all_set
        .p2align 2
        .type masked_all_set,@function
masked_all_set:
        // folding.c:5  masked_word masked_all_set(masked_word word) {
        addi    sp, sp, -32
        sw      ra, 28(sp)
        sw      s0, 24(sp)
        sw      s1, 20(sp)
        sw      s2, 16(sp)
        sw      s3, 12(sp)
        sw      s4, 8(sp)
        mv      s0, a1
        li      s2, 16                  # fix: moved up, to keep shares apart
        mv      s1, a0
.LBB0_1.2:
        neg     a0, s2
        nop                             # fix: keeps shares apart in the register file
        // masking.h:48  word.share[share] = opaque(word.share[share] >> distance | word.share[share] << (32 - distance));
        srl     t0, s1, s2              # fix: another register, to keep shares apart
        sll     a2, s1, a0
        or      s3, t0, a2              # fix: reads that other register
        nop                             # fix: keeps shares apart in the register file
        srl     a1, s0, s2
        sll     a0, s0, a0
        or      s4, a1, a0
        // masking.h:29  uint32_t mask = random_word();
        call    random_word
        // masking.h:30  return (masked_word){{opaque(word.share[0] ^ mask), opaque(word.share[1] ^ mask)}};
        xor     s3, a0, s3
        nop                             # fix: keeps shares apart in the register file
        xor     s4, a0, s4
        // masking.h:54  uint32_t mask = random_word();
        call    random_word
        // masking.h:57  uint32_t crossing = opaque(opaque(left.share[own] & right.share[1 - own]) ^ mask);
        and     t0, s4, s1              # fix: another register, to keep shares apart
        // folding.c:6  for (int distance = 16; distance > 0; distance /= 2)
        srli    s2, s2, 1               # fix: moved up, to keep shares apart
        // masking.h:58  product.share[own] = opaque(opaque(left.share[own] & right.share[own]) ^ crossing);
        and     a2, s3, s1
        nop                             # fix: keeps shares apart in the register file
        // masking.h:57  uint32_t crossing = opaque(opaque(left.share[own] & right.share[1 - own]) ^ mask);
        and     a3, s3, s0
        nop                             # fix: keeps shares apart in the register file
        xor     t1, a3, a0              # fix: moved up, to keep shares apart; another register, to keep shares apart
        nop                             # fix: keeps shares apart in the register file
        // masking.h:58  product.share[own] = opaque(opaque(left.share[own] & right.share[own]) ^ crossing);
        and     a4, s4, s0
        xor     s0, a4, t1              # fix: moved up, to keep shares apart; reads that other register
        nop                             # fix: keeps shares apart in the register file
        // masking.h:57  uint32_t crossing = opaque(opaque(left.share[own] & right.share[1 - own]) ^ mask);
        xor     t2, t0, a0              # fix: another register, to keep shares apart
        nop                             # fix: keeps shares apart in the register file
        // masking.h:58  product.share[own] = opaque(opaque(left.share[own] & right.share[own]) ^ crossing);
        xor     s1, a2, t2              # fix: reads that other register
        // folding.c:6  for (int distance = 16; distance > 0; distance /= 2)
        bnez    s2, .LBB0_1.2
        li      a0, 0                   # fix: clears a share
        // folding.c:8  return word;
        mv      a0, s1
        nop                             # fix: keeps shares apart in the register file
        mv      a1, s0
        lw      ra, 28(sp)
        lw      s0, 24(sp)
        lw      s1, 20(sp)
        lw      s2, 16(sp)
        lw      s3, 12(sp)
        lw      s4, 8(sp)
        addi    sp, sp, 32
        ret
.Lfunc_end0.2:
        .size masked_all_set, .Lfunc_end0.2-masked_all_set
