// Repaired for ibex_secured with --ram macro at order 1, in the glitch+transition model.
        .option norelax
        .option norvc
# coco: random from random_word
# coco: random from random_below_q mod 3329
# coco: secret bits = bits+0[4] ^ bits+4[4]
        .globl random_below_q
        .globl random_word
        .section .text.main,"ax",@progbits
        .weak main
        .p2align 2
        .type main,@function
main:
        // folding.c:7  int main(void) {
        addi    sp, sp, -16
        sw      ra, 12(sp)
        // folding.c:8  result = masked_all_set(bits);
        lui     a1, %hi(bits)
        addi    a1, a1, %lo(bits)
        lw      a0, 0(a1)
        lw      zero, -8(sp)            # fix: flushes a share in the data memory
        lw      a1, 4(a1)
        call    masked_all_set
        lui     a2, %hi(result)
        addi    a2, a2, %lo(result)
        sw      a0, 0(a2)
        // folding.c:9  return 0;
        li      a0, 0                   # fix: moved up, to keep shares apart
        sw      zero, -8(sp)            # fix: flushes a share in the data memory
        sw      a1, 4(a2)
        lw      ra, 12(sp)
        addi    sp, sp, 16
        ret
.Lfunc_end0.0:
        .size main, .Lfunc_end0.0-main
        .type result,@object
        .section .bss.result,"aw",@nobits
        .weak result
        .p2align 2, 0x0
result:
        .zero 8
        .size result, 8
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
.LBB0_1:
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
        bnez    s2, .LBB0_1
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
.Lfunc_end0.1:
        .size masked_all_set, .Lfunc_end0.1-masked_all_set
