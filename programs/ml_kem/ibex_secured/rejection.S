// Repaired for ibex_secured with --ram macro at order 1, in the glitch+transition model.
        .option norelax
        .option norvc
# coco: random from random_word
# coco: random from random_below_q mod 3329
# coco: secret rejected = rejected_shares+0[32] ^ rejected_shares+32[32]
# coco: secret accepted = accepted_shares+0[32] ^ accepted_shares+32[32]
# coco: secret condition = condition+0[4] ^ condition+4[4]
        .globl random_below_q
        .globl random_word
        .section .text.main,"ax",@progbits
        .weak main
        .p2align 2
        .type main,@function
main:
        // rejection.c:11  int main(void) {
        addi    sp, sp, -16
        sw      ra, 12(sp)
        // driver.h:10  seed->word[index].share[share] = shares[share][index];
        lui     a1, %hi(rejected_shares)
        addi    a1, a1, %lo(rejected_shares)
        lw      a2, 0(a1)
        lui     a0, %hi(key)
        addi    a0, a0, %lo(key)
        sw      a2, 0(a0)
        lw      a2, 4(a1)
        sw      a2, 8(a0)
        lw      a2, 8(a1)
        sw      a2, 16(a0)
        lw      a2, 12(a1)
        sw      a2, 24(a0)
        lw      a2, 16(a1)
        sw      a2, 32(a0)
        lw      a2, 20(a1)
        sw      a2, 40(a0)
        lw      a2, 24(a1)
        sw      a2, 48(a0)
        lw      a2, 28(a1)
        sw      a2, 56(a0)
        lw      a2, 32(a1)
        sw      a2, 4(a0)
        lw      a2, 36(a1)
        sw      a2, 12(a0)
        lw      a2, 40(a1)
        sw      a2, 20(a0)
        lw      a2, 44(a1)
        sw      a2, 28(a0)
        lw      a2, 48(a1)
        sw      a2, 36(a0)
        lw      a2, 52(a1)
        sw      a2, 44(a0)
        lw      a2, 56(a1)
        sw      a2, 52(a0)
        lw      a1, 60(a1)
        lui     a2, %hi(accepted_shares)
        addi    a2, a2, %lo(accepted_shares)
        sw      a1, 60(a0)
        lw      a3, 0(a2)
        lui     a1, %hi(accepted)
        addi    a1, a1, %lo(accepted)
        sw      a3, 0(a1)
        lw      a3, 4(a2)
        sw      a3, 8(a1)
        lw      a3, 8(a2)
        sw      a3, 16(a1)
        lw      a3, 12(a2)
        sw      a3, 24(a1)
        lw      a3, 16(a2)
        sw      a3, 32(a1)
        lw      a3, 20(a2)
        sw      a3, 40(a1)
        lw      a3, 24(a2)
        sw      a3, 48(a1)
        lw      a3, 28(a2)
        sw      a3, 56(a1)
        lw      a3, 32(a2)
        sw      a3, 4(a1)
        lw      a3, 36(a2)
        sw      a3, 12(a1)
        lw      a3, 40(a2)
        sw      a3, 20(a1)
        lw      a3, 44(a2)
        sw      a3, 28(a1)
        lw      a3, 48(a2)
        sw      a3, 36(a1)
        lw      a3, 52(a2)
        sw      a3, 44(a1)
        lw      a3, 56(a2)
        // rejection.c:14  masked_accept_if(&key, &accepted, condition);
        lui     a4, %hi(condition)
        addi    a4, a4, %lo(condition)
        // driver.h:10  seed->word[index].share[share] = shares[share][index];
        sw      a3, 52(a1)
        lw      a5, 60(a2)
        // rejection.c:14  masked_accept_if(&key, &accepted, condition);
        lw      a2, 0(a4)
        lw      zero, -8(sp)            # fix: flushes a share in the data memory
        lw      a3, 4(a4)
        // driver.h:10  seed->word[index].share[share] = shares[share][index];
        sw      a5, 60(a1)
        // rejection.c:14  masked_accept_if(&key, &accepted, condition);
        call    masked_accept_if
        // rejection.c:15  return 0;
        li      a0, 0
        lw      ra, 12(sp)
        addi    sp, sp, 16
        ret
.Lfunc_end0.0:
        .size main, .Lfunc_end0.0-main
        .type key,@object
        .section .bss.key,"aw",@nobits
        .weak key
        .p2align 2, 0x0
key:
        .zero 64
        .size key, 64
        .type rejected_shares,@object
        .section .bss.rejected_shares,"aw",@nobits
        .weak rejected_shares
        .p2align 2, 0x0
rejected_shares:
        .zero 64
        .size rejected_shares, 64
        .type accepted,@object
        .section .bss.accepted,"aw",@nobits
        .weak accepted
        .p2align 2, 0x0
accepted:
        .zero 64
        .size accepted, 64
        .type accepted_shares,@object
        .section .bss.accepted_shares,"aw",@nobits
        .weak accepted_shares
        .p2align 2, 0x0
accepted_shares:
        .zero 64
        .size accepted_shares, 64
        .type condition,@object
        .section .bss.condition,"aw",@nobits
        .weak condition
        .p2align 2, 0x0
condition:
        .zero 8
        .size condition, 8
        .text
        .p2align 2
        .globl random_below_q
        .globl random_word
        .section .text.masked_accept_if,"ax",@progbits
        .globl masked_accept_if
        .p2align 2
        .type masked_accept_if,@function
masked_accept_if:
        // rejection.c:4  void masked_accept_if(masked_seed *key, const masked_seed *accepted, masked_word condition) {
        addi    sp, sp, -32
        sw      ra, 28(sp)
        sw      s0, 24(sp)
        sw      s1, 20(sp)
        sw      s2, 16(sp)
        sw      s3, 12(sp)
        sw      s4, 8(sp)
        sw      s5, 4(sp)
        sw      s6, 0(sp)
        mv      s0, a3
        // rejection.c:5  for (int index = 0; index < SEED_WORDS; index++) {
        addi    s2, a0, 4               # fix: moved up, to keep shares apart
        mv      s1, a2
        addi    s3, a1, 4
        addi    s4, a0, 68
.LBB0_1:
        // rejection.c:6  masked_word difference = masked_xor(key->word[index], accepted->word[index]);
        lw      a0, -4(s2)
        lw      a2, -4(s3)              # fix: moved up, to keep shares apart
        // masking.h:38  return (masked_word){{opaque(left.share[0] ^ right.share[0]), opaque(left.share[1] ^ right.share[1])}};
        xor     s5, a2, a0              # fix: moved up, to keep shares apart
        lw      zero, -8(sp)            # fix: flushes a share in the data memory
        lw      a3, 0(s3)               # fix: moved up, to keep shares apart
        lw      a1, 0(s2)
        xor     s6, a3, a1
        // masking.h:54  uint32_t mask = random_word();
        call    random_word
        // masking.h:57  uint32_t crossing = opaque(opaque(left.share[own] & right.share[1 - own]) ^ mask);
        and     a1, s6, s1
        // masking.h:57  uint32_t crossing = opaque(opaque(left.share[own] & right.share[1 - own]) ^ mask);
        xor     a1, a1, a0              # fix: moved up, to keep shares apart
        lw      zero, -8(sp)            # fix: flushes a share in the data memory
        // rejection.c:7  key->word[index] = masked_xor(key->word[index], masked_and(condition, difference));
        lw      t0, -4(s2)              # fix: moved up, to keep shares apart; another register, to keep shares apart
        // masking.h:58  product.share[own] = opaque(opaque(left.share[own] & right.share[own]) ^ crossing);
        and     a2, s5, s1
        // masking.h:58  product.share[own] = opaque(opaque(left.share[own] & right.share[own]) ^ crossing);
        xor     a1, a2, a1              # fix: moved up, to keep shares apart
        // masking.h:38  return (masked_word){{opaque(left.share[0] ^ right.share[0]), opaque(left.share[1] ^ right.share[1])}};
        xor     a1, t0, a1              # fix: moved up, to keep shares apart; reads that other register
        // masking.h:57  uint32_t crossing = opaque(opaque(left.share[own] & right.share[1 - own]) ^ mask);
        and     t1, s5, s0              # fix: another register, to keep shares apart
        xor     a0, t1, a0              # fix: moved up, to keep shares apart; reads that other register
        addi    s3, s3, 8               # fix: moved up, to keep shares apart
        // masking.h:58  product.share[own] = opaque(opaque(left.share[own] & right.share[own]) ^ crossing);
        and     a4, s6, s0
        // masking.h:58  product.share[own] = opaque(opaque(left.share[own] & right.share[own]) ^ crossing);
        xor     a0, a4, a0              # fix: moved up, to keep shares apart
        lw      zero, -8(sp)            # fix: flushes a share in the data memory
        lw      a3, 0(s2)
        xor     a0, a3, a0
        sw      a0, 0(s2)               # fix: moved up, to keep shares apart
        sw      zero, -8(sp)            # fix: flushes a share in the data memory
        // rejection.c:7  key->word[index] = masked_xor(key->word[index], masked_and(condition, difference));
        sw      a1, -4(s2)
        // rejection.c:5  for (int index = 0; index < SEED_WORDS; index++) {
        addi    s2, s2, 8
        bne     s2, s4, .LBB0_1
        // rejection.c:9  }
        lw      ra, 28(sp)
        lw      s0, 24(sp)
        lw      s2, 16(sp)              # fix: moved up, to keep shares apart
        lw      s1, 20(sp)
        lw      s3, 12(sp)
        lw      s4, 8(sp)
        lw      s5, 4(sp)
        lw      s6, 0(sp)
        addi    sp, sp, 32
        ret
.Lfunc_end0.1:
        .size masked_accept_if, .Lfunc_end0.1-masked_accept_if
