// Repaired for ibex_secured with --ram macro at order 1, in the glitch+transition model.
        .option norelax
        .option norvc
# coco: random from random_word
# coco: random from random_below_q mod 3329
# coco: secret values = values+0[64] + values+512[64] mod 3329 as u16
        .globl random_below_q
        .globl random_word
        .section .text.main,"ax",@progbits
        .weak main
        .p2align 2
        .type main,@function
main:
        // compression.c:8  int main(void) {
        addi    sp, sp, -16
        sw      ra, 12(sp)
        // compression.c:9  masked_compress(planes, BITS, &values, 0);
        lui     a0, %hi(planes)
        addi    a0, a0, %lo(planes)
        lui     a2, %hi(values)
        addi    a2, a2, %lo(values)
        li      a1, 10
        li      a3, 0
        call    masked_compress
        // compression.c:10  return 0;
        li      a0, 0
        lw      ra, 12(sp)
        addi    sp, sp, 16
        ret
.Lfunc_end0.0:
        .size main, .Lfunc_end0.0-main
        .type planes,@object
        .section .bss.planes,"aw",@nobits
        .weak planes
        .p2align 2, 0x0
planes:
        .zero 80
        .size planes, 80
        .type values,@object
        .section .bss.values,"aw",@nobits
        .weak values
        .p2align 1, 0x0
values:
        .zero 1024
        .size values, 1024
        .text
        .p2align 2
        .globl random_below_q
        .globl random_word
        .section .text.masked_compress,"ax",@progbits
        .globl masked_compress
        .p2align 2
        .type masked_compress,@function
masked_compress:
        // compression.c:24  void masked_compress(masked_word *planes, int bits, const masked_polynomial *values, int group) {
        addi    sp, sp, -320
        sw      ra, 316(sp)
        sw      s0, 312(sp)
        sw      s1, 308(sp)
        sw      s2, 304(sp)
        sw      s3, 300(sp)
        sw      s4, 296(sp)
        sw      s5, 292(sp)
        sw      s6, 288(sp)
        sw      s7, 284(sp)
        sw      s8, 280(sp)
        sw      s9, 276(sp)
        sw      s10, 272(sp)
        sw      s11, 268(sp)
        mv      s2, a1
        mv      s0, a0
        // compression.c:25  int width = bits + GUARD_BITS;
        addi    s3, a1, 13
        slli    a3, a3, 6
        li      a0, 1
        lui     a5, 241591
        lui     a1, 1
        addi    a4, sp, 12
        // compression.c:27  for (int share = 0; share < 2; share++) {
        add     a3, a2, a3
        sll     a2, a0, s3
        addi    a6, a5, 1665
        addi    a7, a1, -767
        mulhu   a0, a2, a6
        sub     a5, a2, a0
        srli    a5, a5, 1
        add     a0, a5, a0
        // compression.c:29  for (int index = 0; index < GROUP; index++)
        addi    a5, a3, 64
        srli    a0, a0, 11
        mul     a7, a0, a7
        sub     a2, a2, a7
        slli    a2, a2, 20
        mulhu   a6, a2, a6
        sub     a2, a2, a6
        srli    a2, a2, 1
        add     a2, a2, a6
        srli    a2, a2, 11
        lui     a6, 128
        mv      a7, a3
.LBB0_1:
        // compression.c:30  terms[share][index] = scaled(values->share[share].at[GROUP * group + index], width) + rounding;
        lhu     t0, 0(a7)
        // compression.c:29  for (int index = 0; index < GROUP; index++)
        addi    a7, a7, 2
        // compression.c:14  return share * whole + ((share * fraction + (1u << (FRACTION_BITS - 1))) >> FRACTION_BITS);
        mul     t1, a0, t0
        mul     t0, a2, t0
        add     t0, t0, a6
        add     t1, t1, a1
        srli    t0, t0, 20
        // compression.c:30  terms[share][index] = scaled(values->share[share].at[GROUP * group + index], width) + rounding;
        add     t0, t1, t0
        sw      t0, 0(a4)
        // compression.c:29  for (int index = 0; index < GROUP; index++)
        addi    a4, a4, 4
        bne     a7, a5, .LBB0_1
        addi    a1, a3, 512
        addi    s4, sp, 140
        addi    a3, sp, 268
        lui     a4, 128
        mv      a5, s4
.LBB0_3:
        // compression.c:30  terms[share][index] = scaled(values->share[share].at[GROUP * group + index], width) + rounding;
        lhu     a6, 0(a1)
        // compression.c:14  return share * whole + ((share * fraction + (1u << (FRACTION_BITS - 1))) >> FRACTION_BITS);
        mul     a7, a0, a6
        mul     a6, a2, a6
        add     a6, a6, a4
        srli    a6, a6, 20
        // compression.c:30  terms[share][index] = scaled(values->share[share].at[GROUP * group + index], width) + rounding;
        add     a6, a7, a6
        sw      a6, 0(a5)
        // compression.c:29  for (int index = 0; index < GROUP; index++)
        addi    a5, a5, 4
        addi    a1, a1, 2
        bne     a5, a3, .LBB0_3
        // masking.h:29  uint32_t mask = random_word();
        call    random_word
        mv      s1, a0
        li      a0, -13
        // masking.h:20  __asm__("" : "+r"(value));
        bge     a0, s2, .LBB0_15
        // compression.c:34  for (int bit = 0; bit < width; bit++) {
        bgtz    s3, .LBB0_7
        li      s3, 1
.LBB0_7:
        li      s5, 0
        li      s6, 32
        li      s7, 13
        mv      s9, s1
        j       .LBB0_9
.LBB0_8:
        // masking.h:38  return (masked_word){{opaque(left.share[0] ^ right.share[0]), opaque(left.share[1] ^ right.share[1])}};
        xor     s9, s8, s9
        nop                             # fix: keeps shares apart in the register file
        xor     s1, s2, s1
        // masking.h:54  uint32_t mask = random_word();
        call    random_word
        // masking.h:57  uint32_t crossing = opaque(opaque(left.share[own] & right.share[1 - own]) ^ mask);
        and     a1, s1, s11
        // compression.c:34  for (int bit = 0; bit < width; bit++) {
        addi    s5, s5, 1               # fix: moved up, to keep shares apart
        // masking.h:58  product.share[own] = opaque(opaque(left.share[own] & right.share[own]) ^ crossing);
        and     a2, s9, s11
        nop                             # fix: keeps shares apart in the register file
        // masking.h:57  uint32_t crossing = opaque(opaque(left.share[own] & right.share[1 - own]) ^ mask);
        xor     a1, a1, a0              # fix: moved up, to keep shares apart
        nop                             # fix: keeps shares apart in the register file
        // masking.h:58  product.share[own] = opaque(opaque(left.share[own] & right.share[own]) ^ crossing);
        xor     a1, a2, a1              # fix: moved up, to keep shares apart
        nop                             # fix: keeps shares apart in the register file
        // masking.h:57  uint32_t crossing = opaque(opaque(left.share[own] & right.share[1 - own]) ^ mask);
        and     a3, s9, s10
        xor     a0, a3, a0              # fix: moved up, to keep shares apart
        nop                             # fix: keeps shares apart in the register file
        // masking.h:58  product.share[own] = opaque(opaque(left.share[own] & right.share[own]) ^ crossing);
        and     a4, s1, s10
        xor     a0, a4, a0
        xor     s1, a0, s2              # fix: moved up, to keep shares apart
        nop                             # fix: keeps shares apart in the register file
        // masking.h:38  return (masked_word){{opaque(left.share[0] ^ right.share[0]), opaque(left.share[1] ^ right.share[1])}};
        xor     s9, a1, s8
        // compression.c:34  for (int bit = 0; bit < width; bit++) {
        beq     s5, s3, .LBB0_15
.LBB0_9:
        li      a0, 0
        li      s8, 0
        addi    a1, sp, 12
.LBB0_10:
        // compression.c:20  plane |= (numbers[index] >> bit & 1) << index;
        lw      a2, 0(a1)
        // compression.c:19  for (int index = 0; index < GROUP; index++)
        addi    a1, a1, 4
        // compression.c:20  plane |= (numbers[index] >> bit & 1) << index;
        srl     a2, a2, s5
        andi    a2, a2, 1
        sll     a2, a2, a0
        // compression.c:19  for (int index = 0; index < GROUP; index++)
        addi    a0, a0, 1
        // compression.c:20  plane |= (numbers[index] >> bit & 1) << index;
        or      s8, a2, s8
        // compression.c:19  for (int index = 0; index < GROUP; index++)
        bne     a0, s6, .LBB0_10
        // masking.h:29  uint32_t mask = random_word();
        call    random_word
        mv      s2, a0
        li      a0, 0
        li      s10, 0
        // masking.h:30  return (masked_word){{opaque(word.share[0] ^ mask), opaque(word.share[1] ^ mask)}};
        xor     s8, s2, s8
        // masking.h:20  __asm__("" : "+r"(value));
        mv      a1, s4
.LBB0_12:
        sw      zero, -8(sp)            # fix: flushes a share in the data memory
        // compression.c:20  plane |= (numbers[index] >> bit & 1) << index;
        lw      a2, 0(a1)
        // compression.c:19  for (int index = 0; index < GROUP; index++)
        addi    a1, a1, 4
        // compression.c:20  plane |= (numbers[index] >> bit & 1) << index;
        srl     a2, a2, s5
        andi    a2, a2, 1
        sll     a2, a2, a0
        // compression.c:19  for (int index = 0; index < GROUP; index++)
        addi    a0, a0, 1
        // compression.c:20  plane |= (numbers[index] >> bit & 1) << index;
        or      s10, a2, s10
        // compression.c:19  for (int index = 0; index < GROUP; index++)
        bne     a0, s6, .LBB0_12
        // masking.h:29  uint32_t mask = random_word();
        call    random_word
        // masking.h:30  return (masked_word){{opaque(word.share[0] ^ mask), opaque(word.share[1] ^ mask)}};
        xor     a1, a0, s10
        // masking.h:38  return (masked_word){{opaque(left.share[0] ^ right.share[0]), opaque(left.share[1] ^ right.share[1])}};
        xor     s11, a1, s8
        nop                             # fix: keeps shares apart in the register file
        xor     s10, a0, s2
        // compression.c:38  if (bit >= GUARD_BITS)
        bltu    s5, s7, .LBB0_8
        // compression.c:39  planes[bit - GUARD_BITS] = masked_xor(half_sum, carry);
        slli    a0, s5, 3
        // masking.h:38  return (masked_word){{opaque(left.share[0] ^ right.share[0]), opaque(left.share[1] ^ right.share[1])}};
        xor     a1, s11, s9
        // compression.c:39  planes[bit - GUARD_BITS] = masked_xor(half_sum, carry);
        add     a0, s0, a0              # fix: moved up, to keep shares apart
        xor     a2, s10, s1
        sw      a2, -100(a0)            # fix: moved up, to keep shares apart
        sw      zero, -8(sp)            # fix: flushes a share in the data memory
        sw      a1, -104(a0)
        j       .LBB0_8
.LBB0_15:
        // compression.c:42  }
        lw      ra, 316(sp)
        lw      s0, 312(sp)
        lw      s1, 308(sp)
        lw      s2, 304(sp)
        lw      s3, 300(sp)
        lw      s4, 296(sp)
        lw      s5, 292(sp)
        lw      s6, 288(sp)
        lw      s7, 284(sp)
        lw      s8, 280(sp)
        lw      s9, 276(sp)
        lw      s10, 272(sp)
        lw      zero, -8(sp)            # fix: flushes a share in the data memory
        lw      s11, 268(sp)
        addi    sp, sp, 320
        ret
.Lfunc_end0.1:
        .size masked_compress, .Lfunc_end0.1-masked_compress
