// Repaired for ibex_secured with --ram macro at order 1, in the glitch+transition model.
        .option norelax
        .option norvc
# coco: random from random_word
# coco: random from random_below_q mod 3329
# coco: secret s = key+0[1536] + key+1536[1536] mod 3329 as u16
        .globl random_below_q
        .globl random_word
        .section .text.main,"ax",@progbits
        .weak main
        .p2align 2
        .type main,@function
main:
        // decryption.c:9  int main(void) {
        addi    sp, sp, -16
        sw      ra, 12(sp)
        li      a1, 1088
        lui     a0, %hi(ciphertext)
        addi    a0, a0, %lo(ciphertext)
        lui     a2, 269413
        lui     a3, 3
        addi    a2, a2, -403
        addi    a3, a3, 57
        addi    a4, a0, 1088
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
        // decryption.c:11  masked_decrypt(&message, &key, &ciphertext);
        lui     a0, %hi(message)
        addi    a0, a0, %lo(message)
        lui     a1, %hi(key)
        addi    a1, a1, %lo(key)
        lui     a2, %hi(ciphertext)
        addi    a2, a2, %lo(ciphertext)
        call    masked_decrypt
        // decryption.c:12  return 0;
        li      a0, 0
        lw      ra, 12(sp)
        addi    sp, sp, 16
        ret
.Lfunc_end0.0:
        .size main, .Lfunc_end0.0-main
        .type ciphertext,@object
        .section .bss.ciphertext,"aw",@nobits
        .weak ciphertext
ciphertext:
        .zero 1088
        .size ciphertext, 1088
        .type message,@object
        .section .bss.message,"aw",@nobits
        .weak message
        .p2align 2, 0x0
message:
        .zero 64
        .size message, 64
        .type key,@object
        .section .bss.key,"aw",@nobits
        .weak key
        .p2align 2, 0x0
key:
        .zero 4352
        .size key, 4352
        .text
        .p2align 2
        .globl random_below_q
        .globl random_word
        .section .text.masked_decrypt,"ax",@progbits
        .globl masked_decrypt
        .p2align 2
        .type masked_decrypt,@function
masked_decrypt:
        // decryption.c:6  void masked_decrypt(masked_seed *message, const ml_kem_masked_key *key, const ml_kem_ciphertext *ciphertext) {
        addi    sp, sp, -1584
        sw      ra, 1580(sp)
        sw      s0, 1576(sp)
        sw      s1, 1572(sp)
        sw      s2, 1568(sp)
        sw      s3, 1564(sp)
        sw      s4, 1560(sp)
        sw      s5, 1556(sp)
        sw      s6, 1552(sp)
        mv      s1, a2
        mv      s3, a1
        mv      s0, a0
        lui     s4, 1
        addi    s4, s4, -767
        // decryption.c:7  masked_polynomial noisy = {0};
        addi    a0, sp, 528
        li      a2, 1024
        addi    s5, sp, 528
        li      a1, 0
        call    memset
        // decryption.c:10  decompress(&received, ciphertext->u[row], U_BITS);
        addi    a0, sp, 16
        li      a2, 10
        mv      a1, s1
        call    decompress
        // decryption.c:11  ntt(&received);
        addi    a0, sp, 16
        call    ntt
        // decryption.c:13  add_product(&noisy.share[share], &key->s[share][row], &received);
        addi    a0, sp, 528
        addi    a2, sp, 16
        mv      a1, s3
        call    add_product
        addi    s2, sp, 1040
        addi    a1, s3, 1536
        addi    a2, sp, 16
        mv      a0, s2
        call    add_product
        // decryption.c:10  decompress(&received, ciphertext->u[row], U_BITS);
        addi    a1, s1, 320
        addi    a0, sp, 16
        li      a2, 10
        call    decompress
        // decryption.c:11  ntt(&received);
        addi    a0, sp, 16
        call    ntt
        // decryption.c:12  for (int share = 0; share < 2; share++)
        addi    a1, s3, 512
        // decryption.c:13  add_product(&noisy.share[share], &key->s[share][row], &received);
        addi    a0, sp, 528
        addi    a2, sp, 16
        call    add_product
        addi    s6, s3, 2047
        addi    a1, s6, 1
        addi    a2, sp, 16
        mv      a0, s2
        call    add_product
        // decryption.c:10  decompress(&received, ciphertext->u[row], U_BITS);
        addi    a1, s1, 640
        addi    a0, sp, 16
        li      a2, 10
        call    decompress
        // decryption.c:11  ntt(&received);
        addi    a0, sp, 16
        call    ntt
        // decryption.c:12  for (int share = 0; share < 2; share++)
        addi    a1, s3, 1024
        // decryption.c:13  add_product(&noisy.share[share], &key->s[share][row], &received);
        addi    a0, sp, 528
        addi    a2, sp, 16
        call    add_product
        addi    a1, s6, 513
        addi    a2, sp, 16
        mv      a0, s2
        call    add_product
        // decryption.c:16  inverse_ntt(&noisy.share[share]);
        addi    a0, sp, 528
        call    inverse_ntt
.LBB0_1.1:
        // decryption.c:18  noisy.share[share].at[index] = subtract_mod_q(0, noisy.share[share].at[index]);
        lhu     a0, 0(s5)
        // polynomial.h:29  return least_residue(left - right);
        neg     a1, a0
        // polynomial.h:20  uint32_t if_negative = opaque(0 - (opaque((uint32_t)number) >> 31));
        srai    a1, a1, 31
        // polynomial.h:21  return (uint16_t)opaque((uint32_t)number + (Q & if_negative));
        and     a1, a1, s4
        sub     a1, a1, a0
        // decryption.c:18  noisy.share[share].at[index] = subtract_mod_q(0, noisy.share[share].at[index]);
        sh      a1, 0(s5)
        // decryption.c:17  for (int index = 0; index < COEFFICIENTS; index++)
        addi    s5, s5, 2
        bne     s5, s2, .LBB0_1.1
        // decryption.c:16  inverse_ntt(&noisy.share[share]);
        mv      a0, s2
        call    inverse_ntt
        // decryption.c:17  for (int index = 0; index < COEFFICIENTS; index++)
        addi    a0, sp, 1552
.LBB0_3.1:
        // decryption.c:18  noisy.share[share].at[index] = subtract_mod_q(0, noisy.share[share].at[index]);
        lhu     a1, 0(s2)
        // polynomial.h:29  return least_residue(left - right);
        neg     a2, a1
        // polynomial.h:20  uint32_t if_negative = opaque(0 - (opaque((uint32_t)number) >> 31));
        srai    a2, a2, 31
        // polynomial.h:21  return (uint16_t)opaque((uint32_t)number + (Q & if_negative));
        and     a2, a2, s4
        sub     a2, a2, a1
        // decryption.c:18  noisy.share[share].at[index] = subtract_mod_q(0, noisy.share[share].at[index]);
        sh      a2, 0(s2)
        // decryption.c:17  for (int index = 0; index < COEFFICIENTS; index++)
        addi    s2, s2, 2
        bne     s2, a0, .LBB0_3.1
        // decryption.c:20  decompress(&received, ciphertext->v, V_BITS);
        addi    a1, s1, 960
        addi    a0, sp, 16
        li      a2, 4
        call    decompress
        // decryption.c:21  add_polynomial(&noisy.share[0], &received);
        addi    a0, sp, 528
        addi    a1, sp, 16
        call    add_polynomial
        // decryption.c:23  masked_compress(&message->word[group], 1, &noisy, group);
        li      a1, 1
        addi    a2, sp, 528
        mv      a0, s0
        li      a3, 0
        call    masked_compress
        addi    a0, s0, 8
        li      a1, 1
        addi    a2, sp, 528
        li      a3, 1
        call    masked_compress
        addi    a0, s0, 16
        li      a1, 1
        addi    a2, sp, 528
        li      a3, 2
        call    masked_compress
        addi    a0, s0, 24
        li      a1, 1
        addi    a2, sp, 528
        li      a3, 3
        call    masked_compress
        addi    a0, s0, 32
        li      a1, 1
        addi    a2, sp, 528
        li      a3, 4
        call    masked_compress
        addi    a0, s0, 40
        li      a1, 1
        addi    a2, sp, 528
        li      a3, 5
        call    masked_compress
        addi    a0, s0, 48
        li      a1, 1
        addi    a2, sp, 528
        li      a3, 6
        call    masked_compress
        addi    a0, s0, 56
        li      a1, 1
        addi    a2, sp, 528
        li      a3, 7
        call    masked_compress
        // decryption.c:24  }
        lw      ra, 1580(sp)
        lw      s0, 1576(sp)
        lw      s1, 1572(sp)
        lw      s2, 1568(sp)
        lw      s3, 1564(sp)
        lw      s4, 1560(sp)
        lw      s5, 1556(sp)
        lw      s6, 1552(sp)
        addi    sp, sp, 1584
        ret
.Lfunc_end0.1:
        .size masked_decrypt, .Lfunc_end0.1-masked_decrypt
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
.LBB0_1.2:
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
        bne     a7, a5, .LBB0_1.2
        addi    a1, a3, 512
        addi    s4, sp, 140
        addi    a3, sp, 268
        lui     a4, 128
        mv      a5, s4
.LBB0_3.2:
        fence                           # fix: flushes a share in the data memory
        sw      zero, -8(sp)            # fix: flushes a share in the data memory
        sw      zero, -4(sp)            # fix: flushes a share in the data memory
        fence                           # fix: flushes a share in the data memory
        sw      zero, -8(sp)            # fix: flushes a share in the data memory
        lw      zero, -8(sp)            # fix: flushes a share in the data memory
        fence                           # fix: flushes a share in the data memory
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
        bne     a5, a3, .LBB0_3.2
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
        nop                             # fix: keeps shares apart in the register file
        // masking.h:58  product.share[own] = opaque(opaque(left.share[own] & right.share[own]) ^ crossing);
        and     a2, s9, s11
        nop                             # fix: keeps shares apart in the register file
        // masking.h:57  uint32_t crossing = opaque(opaque(left.share[own] & right.share[1 - own]) ^ mask);
        and     a3, s9, s10
        nop                             # fix: keeps shares apart in the register file
        // masking.h:58  product.share[own] = opaque(opaque(left.share[own] & right.share[own]) ^ crossing);
        and     a4, s1, s10
        // compression.c:34  for (int bit = 0; bit < width; bit++) {
        addi    s5, s5, 1
        // masking.h:57  uint32_t crossing = opaque(opaque(left.share[own] & right.share[1 - own]) ^ mask);
        xor     a1, a1, a0
        nop                             # fix: keeps shares apart in the register file
        xor     a0, a3, a0
        nop                             # fix: keeps shares apart in the register file
        // masking.h:58  product.share[own] = opaque(opaque(left.share[own] & right.share[own]) ^ crossing);
        xor     a1, a2, a1
        nop                             # fix: keeps shares apart in the register file
        xor     a0, a4, a0
        nop                             # fix: keeps shares apart in the logic unit
        // masking.h:38  return (masked_word){{opaque(left.share[0] ^ right.share[0]), opaque(left.share[1] ^ right.share[1])}};
        xor     s9, a1, s8
        nop                             # fix: keeps shares apart in the register file
        xor     s1, a0, s2
        // compression.c:34  for (int bit = 0; bit < width; bit++) {
        beq     s5, s3, .LBB0_15
.LBB0_9:
        li      a0, 0
        li      s8, 0
        addi    a1, sp, 12
.LBB0_10:
        fence                           # fix: flushes a share in the data memory
        sw      zero, -8(sp)            # fix: flushes a share in the data memory
        sw      zero, -4(sp)            # fix: flushes a share in the data memory
        fence                           # fix: flushes a share in the data memory
        sw      zero, -8(sp)            # fix: flushes a share in the data memory
        lw      zero, -8(sp)            # fix: flushes a share in the data memory
        fence                           # fix: flushes a share in the data memory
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
        fence                           # fix: flushes a share in the data memory
        sw      zero, -8(sp)            # fix: flushes a share in the data memory
        sw      zero, -4(sp)            # fix: flushes a share in the data memory
        fence                           # fix: flushes a share in the data memory
        sw      zero, -8(sp)            # fix: flushes a share in the data memory
        lw      zero, -8(sp)            # fix: flushes a share in the data memory
        fence                           # fix: flushes a share in the data memory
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
        nop                             # fix: keeps shares apart in the logic unit
        xor     s10, a0, s2
        // compression.c:38  if (bit >= GUARD_BITS)
        bltu    s5, s7, .LBB0_8
        // compression.c:39  planes[bit - GUARD_BITS] = masked_xor(half_sum, carry);
        slli    a0, s5, 3
        // masking.h:38  return (masked_word){{opaque(left.share[0] ^ right.share[0]), opaque(left.share[1] ^ right.share[1])}};
        xor     a1, s11, s9
        nop                             # fix: keeps shares apart in the register file
        xor     a2, s10, s1
        // compression.c:39  planes[bit - GUARD_BITS] = masked_xor(half_sum, carry);
        add     a0, s0, a0
        sw      a1, -104(a0)
        fence                           # fix: flushes a share in the data memory
        sw      zero, -8(sp)            # fix: flushes a share in the data memory
        sw      zero, -4(sp)            # fix: flushes a share in the data memory
        fence                           # fix: flushes a share in the data memory
        sw      zero, -8(sp)            # fix: flushes a share in the data memory
        lw      zero, -8(sp)            # fix: flushes a share in the data memory
        fence                           # fix: flushes a share in the data memory
        sw      a2, -100(a0)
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
        lw      s11, 268(sp)
        addi    sp, sp, 320
        ret
.Lfunc_end0.2:
        .size masked_compress, .Lfunc_end0.2-masked_compress
        .text
        .p2align 2
        .globl random_below_q
        .globl random_word
        .section .text.multiply_mod_q,"ax",@progbits
        .globl multiply_mod_q
        .p2align 2
        .type multiply_mod_q,@function
multiply_mod_q:
        // polynomial.c:19  uint32_t product = value * (((uint32_t)factor << 16) % Q);
        slli    a1, a1, 16
        lui     a2, 241591
        addi    a2, a2, 1665
        mulhu   a2, a1, a2
        sub     a3, a1, a2
        srli    a3, a3, 1
        add     a2, a3, a2
        lui     a3, 1
        addi    a3, a3, -767
        srli    a2, a2, 11
        mul     a2, a2, a3
        sub     a1, a1, a2
        lui     a2, 16
        mul     a0, a1, a0
        // polynomial.c:20  uint32_t multiple = product * MINUS_INVERSE_OF_Q & 0xffff;
        addi    a1, a3, -2
        mul     a1, a0, a1
        addi    a2, a2, -1
        and     a1, a1, a2
        // polynomial.c:21  return least_residue((int32_t)((product + multiple * Q) >> 16) - Q);
        mul     a1, a1, a3
        add     a0, a1, a0
        srli    a0, a0, 16
        addi    a0, a0, -2048
        addi    a0, a0, -1281
        // masking.h:20  __asm__("" : "+r"(value));
        mv      a1, a0
        // polynomial.h:20  uint32_t if_negative = opaque(0 - (opaque((uint32_t)number) >> 31));
        srai    a1, a1, 31
        // polynomial.h:21  return (uint16_t)opaque((uint32_t)number + (Q & if_negative));
        and     a1, a1, a3
        add     a0, a1, a0
        // polynomial.c:21  return least_residue((int32_t)((product + multiple * Q) >> 16) - Q);
        and     a0, a0, a2
        ret
.Lfunc_end0.3:
        .size multiply_mod_q, .Lfunc_end0.3-multiply_mod_q
        .section .text.ntt,"ax",@progbits
        .globl ntt
        .p2align 2
        .type ntt,@function
ntt:
        // polynomial.c:24  void ntt(polynomial *values) {
        addi    sp, sp, -32
        sw      s0, 28(sp)
        sw      s1, 24(sp)
        sw      s2, 20(sp)
        sw      s3, 16(sp)
        sw      s4, 12(sp)
        sw      s5, 8(sp)
        sw      s6, 4(sp)
        lui     a3, 1048575
        lui     a4, 16
        lui     a1, %hi(ROOTS+2)
        addi    a1, a1, %lo(ROOTS+2)
        li      t3, 128
        lui     a5, 1
        lui     a6, 241591
        li      a2, 512
        addi    a3, a3, 767
        addi    a4, a4, -1
        addi    a5, a5, -767
        addi    a6, a6, 1665
        addi    a7, a5, -2
        li      t0, 3
.LBB1_1.3:
        li      t2, 0
        mv      t1, t3
        slli    t3, t3, 2
        // polynomial.c:27  for (uint16_t *block = values->at; block < values->at + COEFFICIENTS; block += 2 * half, root++) {
        slli    t4, t1, 1
        mv      t5, a0
.LBB1_2.3:
        lh      s0, 0(a1)
        add     t6, t4, t2
        add     t6, a0, t6
        slli    s0, s0, 16
        mulhu   s1, s0, a6
        sub     s2, s0, s1
        srli    s2, s2, 1
        add     s1, s2, s1
        srli    s1, s1, 11
        mul     s1, s1, a5
        sub     s0, s0, s1
        mv      s1, t5
.LBB1_3.3:
        // polynomial.c:29  uint16_t twisted = multiply_mod_q(block[low + half], *root);
        add     s2, s1, t4
        lhu     s3, 0(s2)
        // polynomial.c:30  block[low + half] = subtract_mod_q(block[low], twisted);
        lhu     s4, 0(s1)
        // polynomial.c:19  uint32_t product = value * (((uint32_t)factor << 16) % Q);
        mul     s3, s0, s3
        // polynomial.c:20  uint32_t multiple = product * MINUS_INVERSE_OF_Q & 0xffff;
        mul     s5, s3, a7
        and     s5, s5, a4
        // polynomial.c:21  return least_residue((int32_t)((product + multiple * Q) >> 16) - Q);
        mul     s5, s5, a5
        add     s3, s5, s3
        srli    s3, s3, 16
        add     s3, s3, a3
        // polynomial.h:25  return least_residue(left + right - Q);
        add     s5, a3, s4
        // masking.h:20  __asm__("" : "+r"(value));
        mv      s6, s3
        // polynomial.h:20  uint32_t if_negative = opaque(0 - (opaque((uint32_t)number) >> 31));
        srai    s6, s6, 31
        // polynomial.h:21  return (uint16_t)opaque((uint32_t)number + (Q & if_negative));
        and     s6, s6, a5
        add     s3, s3, s6
        // polynomial.h:29  return least_residue(left - right);
        and     s3, s3, a4
        sub     s4, s4, s3
        // polynomial.h:25  return least_residue(left + right - Q);
        add     s3, s3, s5
        // masking.h:20  __asm__("" : "+r"(value));
        mv      s5, s4
        mv      s6, s3
        // polynomial.h:20  uint32_t if_negative = opaque(0 - (opaque((uint32_t)number) >> 31));
        srai    s5, s5, 31
        srai    s6, s6, 31
        // polynomial.h:21  return (uint16_t)opaque((uint32_t)number + (Q & if_negative));
        and     s5, s5, a5
        and     s6, s6, a5
        add     s4, s5, s4
        add     s3, s6, s3
        // polynomial.c:30  block[low + half] = subtract_mod_q(block[low], twisted);
        sh      s4, 0(s2)
        // polynomial.c:31  block[low] = add_mod_q(block[low], twisted);
        sh      s3, 0(s1)
        // polynomial.c:28  for (int low = 0; low < half; low++) {
        addi    s1, s1, 2
        bne     s1, t6, .LBB1_3.3
        // polynomial.c:27  for (uint16_t *block = values->at; block < values->at + COEFFICIENTS; block += 2 * half, root++) {
        add     t2, t2, t3
        addi    a1, a1, 2
        add     t5, t5, t3
        bltu    t2, a2, .LBB1_2.3
        // polynomial.c:26  for (int half = COEFFICIENTS / 2; half >= 2; half /= 2) {
        srli    t3, t1, 1
        bltu    t0, t1, .LBB1_1.3
        // polynomial.c:35  }
        lw      s0, 28(sp)
        lw      s1, 24(sp)
        lw      s2, 20(sp)
        lw      s3, 16(sp)
        lw      s4, 12(sp)
        lw      s5, 8(sp)
        lw      s6, 4(sp)
        addi    sp, sp, 32
        ret
.Lfunc_end1.3:
        .size ntt, .Lfunc_end1.3-ntt
        .section .text.inverse_ntt,"ax",@progbits
        .globl inverse_ntt
        .p2align 2
        .type inverse_ntt,@function
inverse_ntt:
        // polynomial.c:37  void inverse_ntt(polynomial *values) {
        addi    sp, sp, -32
        sw      s0, 28(sp)
        sw      s1, 24(sp)
        sw      s2, 20(sp)
        sw      s3, 16(sp)
        sw      s4, 12(sp)
        sw      s5, 8(sp)
        sw      s6, 4(sp)
        lui     a1, 1048575
        lui     a2, 16
        lui     a4, %hi(ROOTS+254)
        addi    a4, a4, %lo(ROOTS+254)
        li      a5, 2
        lui     a3, 1
        lui     a7, 241591
        li      a6, 512
        addi    a1, a1, 767
        addi    a2, a2, -512
        addi    a3, a3, -767
        addi    a7, a7, 1665
        addi    t0, a2, 511
        addi    t1, a3, -2
        li      t2, 65
.LBB2_1.3:
        li      t4, 0
        mv      t3, a5
        slli    t5, a5, 2
        // polynomial.c:40  for (uint16_t *block = values->at; block < values->at + COEFFICIENTS; block += 2 * half, root--) {
        slli    a5, a5, 1
        mv      t6, a0
.LBB2_2.3:
        // polynomial.c:41  for (int low = 0; low < half; low++) {
        add     s0, a5, t4
        add     s0, a0, s0
        mv      s1, t6
.LBB2_3.3:
        // polynomial.c:42  uint16_t difference = subtract_mod_q(block[low + half], block[low]);
        add     s2, s1, a5
        lhu     s3, 0(s2)
        lhu     s4, 0(s1)
        // polynomial.h:29  return least_residue(left - right);
        sub     s5, s3, s4
        // polynomial.h:25  return least_residue(left + right - Q);
        add     s4, a1, s4
        // masking.h:20  __asm__("" : "+r"(value));
        mv      s6, s5
        // polynomial.h:25  return least_residue(left + right - Q);
        add     s3, s3, s4
        // masking.h:20  __asm__("" : "+r"(value));
        mv      s4, s3
        // polynomial.h:20  uint32_t if_negative = opaque(0 - (opaque((uint32_t)number) >> 31));
        srai    s6, s6, 31
        srai    s4, s4, 31
        // polynomial.h:21  return (uint16_t)opaque((uint32_t)number + (Q & if_negative));
        and     s6, s6, a3
        and     s4, s4, a3
        add     s3, s4, s3
        // polynomial.c:43  block[low] = add_mod_q(block[low], block[low + half]);
        sh      s3, 0(s1)
        // polynomial.c:19  uint32_t product = value * (((uint32_t)factor << 16) % Q);
        lh      s3, 0(a4)
        // polynomial.h:21  return (uint16_t)opaque((uint32_t)number + (Q & if_negative));
        add     s5, s6, s5
        // polynomial.c:19  uint32_t product = value * (((uint32_t)factor << 16) % Q);
        and     s4, s5, t0
        slli    s3, s3, 16
        mulhu   s5, s3, a7
        sub     s6, s3, s5
        srli    s6, s6, 1
        add     s5, s6, s5
        srli    s5, s5, 11
        mul     s5, s5, a3
        sub     s3, s3, s5
        mul     s3, s3, s4
        // polynomial.c:20  uint32_t multiple = product * MINUS_INVERSE_OF_Q & 0xffff;
        mul     s4, s3, t1
        and     s4, s4, t0
        // polynomial.c:21  return least_residue((int32_t)((product + multiple * Q) >> 16) - Q);
        mul     s4, s4, a3
        add     s3, s4, s3
        srli    s3, s3, 16
        add     s3, s3, a1
        // masking.h:20  __asm__("" : "+r"(value));
        mv      s4, s3
        // polynomial.h:20  uint32_t if_negative = opaque(0 - (opaque((uint32_t)number) >> 31));
        srai    s4, s4, 31
        // polynomial.h:21  return (uint16_t)opaque((uint32_t)number + (Q & if_negative));
        and     s4, s4, a3
        add     s3, s3, s4
        // polynomial.c:41  for (int low = 0; low < half; low++) {
        addi    s1, s1, 2
        // polynomial.c:44  block[low + half] = multiply_mod_q(difference, *root);
        sh      s3, 0(s2)
        bne     s1, s0, .LBB2_3.3
        // polynomial.c:40  for (uint16_t *block = values->at; block < values->at + COEFFICIENTS; block += 2 * half, root--) {
        add     t4, t4, t5
        addi    a4, a4, -2
        add     t6, t6, t5
        bltu    t4, a6, .LBB2_2.3
        // polynomial.c:39  for (int half = 2; half <= COEFFICIENTS / 2; half *= 2) {
        bltu    t3, t2, .LBB2_1.3
        // polynomial.c:48  for (int index = 0; index < COEFFICIENTS; index++)
        addi    a4, a0, 512
.LBB2_7:
        // polynomial.c:49  values->at[index] = multiply_mod_q(values->at[index], INVERSE_OF_128);
        lhu     a5, 0(a0)
        // polynomial.c:19  uint32_t product = value * (((uint32_t)factor << 16) % Q);
        slli    a6, a5, 9
        // polynomial.c:20  uint32_t multiple = product * MINUS_INVERSE_OF_Q & 0xffff;
        mul     a5, a5, a2
        and     a5, a5, a2
        // polynomial.c:21  return least_residue((int32_t)((product + multiple * Q) >> 16) - Q);
        mul     a5, a5, a3
        add     a5, a5, a6
        srli    a5, a5, 16
        add     a5, a5, a1
        // masking.h:20  __asm__("" : "+r"(value));
        mv      a6, a5
        // polynomial.h:20  uint32_t if_negative = opaque(0 - (opaque((uint32_t)number) >> 31));
        srai    a6, a6, 31
        // polynomial.h:21  return (uint16_t)opaque((uint32_t)number + (Q & if_negative));
        and     a6, a6, a3
        add     a5, a5, a6
        // polynomial.c:49  values->at[index] = multiply_mod_q(values->at[index], INVERSE_OF_128);
        sh      a5, 0(a0)
        // polynomial.c:48  for (int index = 0; index < COEFFICIENTS; index++)
        addi    a0, a0, 2
        bne     a0, a4, .LBB2_7
        // polynomial.c:50  }
        lw      s0, 28(sp)
        lw      s1, 24(sp)
        lw      s2, 20(sp)
        lw      s3, 16(sp)
        lw      s4, 12(sp)
        lw      s5, 8(sp)
        lw      s6, 4(sp)
        addi    sp, sp, 32
        ret
.Lfunc_end2.3:
        .size inverse_ntt, .Lfunc_end2.3-inverse_ntt
        .section .text.add_polynomial,"ax",@progbits
        .globl add_polynomial
        .p2align 2
        .type add_polynomial,@function
add_polynomial:
        // polynomial.c:53  for (int index = 0; index < COEFFICIENTS; index++)
        addi    a2, a0, 512
        lui     a3, 1
        addi    a3, a3, -767
.LBB3_1.3:
        // polynomial.c:54  sum->at[index] = add_mod_q(sum->at[index], term->at[index]);
        lhu     a4, 0(a0)
        lhu     a5, 0(a1)
        // polynomial.h:25  return least_residue(left + right - Q);
        add     a4, a4, a5
        addi    a4, a4, -2048
        addi    a4, a4, -1281
        // masking.h:20  __asm__("" : "+r"(value));
        mv      a5, a4
        // polynomial.h:20  uint32_t if_negative = opaque(0 - (opaque((uint32_t)number) >> 31));
        srai    a5, a5, 31
        // polynomial.h:21  return (uint16_t)opaque((uint32_t)number + (Q & if_negative));
        and     a5, a5, a3
        add     a4, a5, a4
        // polynomial.c:54  sum->at[index] = add_mod_q(sum->at[index], term->at[index]);
        sh      a4, 0(a0)
        // polynomial.c:53  for (int index = 0; index < COEFFICIENTS; index++)
        addi    a0, a0, 2
        addi    a1, a1, 2
        bne     a0, a2, .LBB3_1.3
        // polynomial.c:55  }
        ret
.Lfunc_end3.3:
        .size add_polynomial, .Lfunc_end3.3-add_polynomial
        .section .text.add_product,"ax",@progbits
        .globl add_product
        .p2align 2
        .type add_product,@function
add_product:
        // polynomial.c:62  void add_product(polynomial *sum, const polynomial *values, const polynomial *factor) {
        addi    sp, sp, -32
        sw      s0, 28(sp)
        sw      s1, 24(sp)
        sw      s2, 20(sp)
        sw      s3, 16(sp)
        sw      s4, 12(sp)
        lui     a5, 1048575
        lui     a6, 16
        lui     a7, 1
        // polynomial.c:63  for (int even = 0; even < COEFFICIENTS; even += 2) {
        addi    a2, a2, 2
        addi    a0, a0, 2
        addi    a1, a1, 2
        li      a3, -2
        lui     a4, %hi(ROOTS)
        addi    a4, a4, %lo(ROOTS)
        lui     t0, 241591
        addi    a5, a5, 767
        addi    a6, a6, -1
        addi    a7, a7, -767
        addi    t0, t0, 1665
        addi    t1, a7, -2
        li      t2, 254
        j       .LBB4_2
.LBB4_1:
        // polynomial.c:19  uint32_t product = value * (((uint32_t)factor << 16) % Q);
        lh      t4, -2(a2)
        // polynomial.c:67  uint16_t constant = factor->at[even], linear = factor->at[even + 1];
        lhu     t5, 0(a2)
        // polynomial.c:69  sum->at[even] = add_mod_q(sum->at[even], dot_product(pair, constant, multiply_mod_q(linear, root)));
        lhu     t6, -2(a0)
        // polynomial.c:19  uint32_t product = value * (((uint32_t)factor << 16) % Q);
        slli    t3, t3, 16
        // polynomial.c:58  return add_mod_q(multiply_mod_q(values[0], first_factor), multiply_mod_q(values[1], second_factor));
        lhu     s1, -2(a1)
        lhu     s0, 0(a1)
        // polynomial.c:19  uint32_t product = value * (((uint32_t)factor << 16) % Q);
        mulhu   s2, t3, t0
        sub     s3, t3, s2
        srli    s3, s3, 1
        add     s2, s3, s2
        slli    t4, t4, 16
        srli    s2, s2, 11
        mulhu   s3, t4, t0
        mul     s2, s2, a7
        sub     t3, t3, s2
        sub     s2, t4, s3
        srli    s2, s2, 1
        mul     s4, t3, t5
        add     s2, s2, s3
        // polynomial.c:20  uint32_t multiple = product * MINUS_INVERSE_OF_Q & 0xffff;
        mul     t3, s4, t1
        // polynomial.c:19  uint32_t product = value * (((uint32_t)factor << 16) % Q);
        srli    s2, s2, 11
        // polynomial.c:20  uint32_t multiple = product * MINUS_INVERSE_OF_Q & 0xffff;
        and     t3, t3, a6
        // polynomial.c:19  uint32_t product = value * (((uint32_t)factor << 16) % Q);
        mul     s2, s2, a7
        // polynomial.c:21  return least_residue((int32_t)((product + multiple * Q) >> 16) - Q);
        mul     s3, t3, a7
        // polynomial.c:19  uint32_t product = value * (((uint32_t)factor << 16) % Q);
        sub     t3, t4, s2
        // polynomial.c:21  return least_residue((int32_t)((product + multiple * Q) >> 16) - Q);
        add     s3, s3, s4
        // polynomial.c:19  uint32_t product = value * (((uint32_t)factor << 16) % Q);
        mul     s1, t3, s1
        // polynomial.c:21  return least_residue((int32_t)((product + multiple * Q) >> 16) - Q);
        srli    t4, s3, 16
        // polynomial.c:20  uint32_t multiple = product * MINUS_INVERSE_OF_Q & 0xffff;
        mul     s2, s1, t1
        // polynomial.c:21  return least_residue((int32_t)((product + multiple * Q) >> 16) - Q);
        add     t4, t4, a5
        // polynomial.c:20  uint32_t multiple = product * MINUS_INVERSE_OF_Q & 0xffff;
        and     s2, s2, a6
        // masking.h:20  __asm__("" : "+r"(value));
        mv      s3, t4
        // polynomial.c:21  return least_residue((int32_t)((product + multiple * Q) >> 16) - Q);
        mul     s2, s2, a7
        add     s1, s2, s1
        // polynomial.h:20  uint32_t if_negative = opaque(0 - (opaque((uint32_t)number) >> 31));
        srai    s2, s3, 31
        // polynomial.h:21  return (uint16_t)opaque((uint32_t)number + (Q & if_negative));
        and     s2, s2, a7
        add     t4, t4, s2
        // polynomial.c:19  uint32_t product = value * (((uint32_t)factor << 16) % Q);
        slli    s2, t4, 16
        mulhu   s3, s2, t0
        sub     t4, s2, s3
        srli    t4, t4, 1
        add     s3, t4, s3
        // polynomial.c:70  sum->at[even + 1] = add_mod_q(sum->at[even + 1], dot_product(pair, linear, constant));
        lhu     t4, 0(a0)
        // polynomial.h:25  return least_residue(left + right - Q);
        add     t6, t6, a5
        // polynomial.c:19  uint32_t product = value * (((uint32_t)factor << 16) % Q);
        slli    t5, t5, 16
        srli    s3, s3, 11
        mul     s3, s3, a7
        sub     s2, s2, s3
        mulhu   s3, t5, t0
        // polynomial.c:21  return least_residue((int32_t)((product + multiple * Q) >> 16) - Q);
        srli    s1, s1, 16
        add     s1, s1, a5
        // polynomial.c:19  uint32_t product = value * (((uint32_t)factor << 16) % Q);
        mul     s0, s2, s0
        // polynomial.c:20  uint32_t multiple = product * MINUS_INVERSE_OF_Q & 0xffff;
        mul     s2, s0, t1
        and     s2, s2, a6
        // polynomial.c:21  return least_residue((int32_t)((product + multiple * Q) >> 16) - Q);
        mul     s2, s2, a7
        add     s0, s2, s0
        // masking.h:20  __asm__("" : "+r"(value));
        mv      s2, s1
        // polynomial.h:20  uint32_t if_negative = opaque(0 - (opaque((uint32_t)number) >> 31));
        srai    s2, s2, 31
        // polynomial.h:21  return (uint16_t)opaque((uint32_t)number + (Q & if_negative));
        and     s2, s2, a7
        // polynomial.c:21  return least_residue((int32_t)((product + multiple * Q) >> 16) - Q);
        srli    s0, s0, 16
        add     s0, s0, a5
        // polynomial.h:21  return (uint16_t)opaque((uint32_t)number + (Q & if_negative));
        add     s1, s1, s2
        // masking.h:20  __asm__("" : "+r"(value));
        mv      s2, s0
        // polynomial.h:20  uint32_t if_negative = opaque(0 - (opaque((uint32_t)number) >> 31));
        srai    s2, s2, 31
        // polynomial.h:21  return (uint16_t)opaque((uint32_t)number + (Q & if_negative));
        and     s2, s2, a7
        add     s0, s0, s2
        // polynomial.c:19  uint32_t product = value * (((uint32_t)factor << 16) % Q);
        sub     s2, t5, s3
        srli    s2, s2, 1
        // polynomial.h:25  return least_residue(left + right - Q);
        and     s1, s1, a6
        add     s1, s1, a5
        and     s0, s0, a6
        add     s0, s1, s0
        // polynomial.c:19  uint32_t product = value * (((uint32_t)factor << 16) % Q);
        add     s2, s2, s3
        // masking.h:20  __asm__("" : "+r"(value));
        mv      s1, s0
        // polynomial.h:20  uint32_t if_negative = opaque(0 - (opaque((uint32_t)number) >> 31));
        srai    s1, s1, 31
        // polynomial.h:21  return (uint16_t)opaque((uint32_t)number + (Q & if_negative));
        and     s1, s1, a7
        add     s0, s1, s0
        // polynomial.h:25  return least_residue(left + right - Q);
        and     s0, s0, a6
        add     t6, t6, s0
        // polynomial.c:19  uint32_t product = value * (((uint32_t)factor << 16) % Q);
        srli    s0, s2, 11
        // masking.h:20  __asm__("" : "+r"(value));
        mv      s1, t6
        // polynomial.h:20  uint32_t if_negative = opaque(0 - (opaque((uint32_t)number) >> 31));
        srai    s1, s1, 31
        // polynomial.h:21  return (uint16_t)opaque((uint32_t)number + (Q & if_negative));
        and     s1, s1, a7
        add     t6, s1, t6
        // polynomial.c:69  sum->at[even] = add_mod_q(sum->at[even], dot_product(pair, constant, multiply_mod_q(linear, root)));
        sh      t6, -2(a0)
        // polynomial.c:58  return add_mod_q(multiply_mod_q(values[0], first_factor), multiply_mod_q(values[1], second_factor));
        lhu     t6, -2(a1)
        lhu     s1, 0(a1)
        // polynomial.c:19  uint32_t product = value * (((uint32_t)factor << 16) % Q);
        mul     s0, s0, a7
        sub     t5, t5, s0
        mul     t5, t5, t6
        mul     t3, t3, s1
        // polynomial.c:20  uint32_t multiple = product * MINUS_INVERSE_OF_Q & 0xffff;
        mul     t6, t5, t1
        mul     s0, t3, t1
        and     t6, t6, a6
        and     s0, s0, a6
        // polynomial.c:21  return least_residue((int32_t)((product + multiple * Q) >> 16) - Q);
        mul     t6, t6, a7
        mul     s0, s0, a7
        add     t5, t6, t5
        add     t3, s0, t3
        srli    t5, t5, 16
        srli    t3, t3, 16
        add     t5, t5, a5
        add     t3, t3, a5
        // masking.h:20  __asm__("" : "+r"(value));
        mv      t6, t5
        mv      s0, t3
        // polynomial.h:20  uint32_t if_negative = opaque(0 - (opaque((uint32_t)number) >> 31));
        srai    t6, t6, 31
        srai    s0, s0, 31
        // polynomial.h:21  return (uint16_t)opaque((uint32_t)number + (Q & if_negative));
        and     t6, t6, a7
        and     s0, s0, a7
        add     t5, t5, t6
        add     t3, t3, s0
        // polynomial.h:25  return least_residue(left + right - Q);
        and     t5, t5, a6
        and     t3, t3, a6
        add     t5, t5, a5
        add     t3, t5, t3
        add     t4, t4, a5
        // masking.h:20  __asm__("" : "+r"(value));
        mv      t5, t3
        // polynomial.h:20  uint32_t if_negative = opaque(0 - (opaque((uint32_t)number) >> 31));
        srai    t5, t5, 31
        // polynomial.h:21  return (uint16_t)opaque((uint32_t)number + (Q & if_negative));
        and     t5, t5, a7
        add     t3, t5, t3
        // polynomial.h:25  return least_residue(left + right - Q);
        and     t3, t3, a6
        add     t3, t4, t3
        // polynomial.c:63  for (int even = 0; even < COEFFICIENTS; even += 2) {
        addi    a2, a2, 4
        // masking.h:20  __asm__("" : "+r"(value));
        mv      t4, t3
        // polynomial.h:20  uint32_t if_negative = opaque(0 - (opaque((uint32_t)number) >> 31));
        srai    t4, t4, 31
        // polynomial.h:21  return (uint16_t)opaque((uint32_t)number + (Q & if_negative));
        and     t4, t4, a7
        add     t3, t4, t3
        // polynomial.c:70  sum->at[even + 1] = add_mod_q(sum->at[even + 1], dot_product(pair, linear, constant));
        sh      t3, 0(a0)
        // polynomial.c:63  for (int even = 0; even < COEFFICIENTS; even += 2) {
        addi    a0, a0, 4
        addi    a1, a1, 4
        bgeu    a3, t2, .LBB4_4
.LBB4_2:
        // polynomial.c:64  uint16_t root = ROOTS[COEFFICIENTS / 4 + even / 4];
        addi    a3, a3, 2
        srli    t3, a3, 1
        andi    t3, t3, -2
        add     t3, a4, t3
        lh      t3, 128(t3)
        // polynomial.c:65  if (even % 4)
        andi    t4, a3, 2
        beqz    t4, .LBB4_1
        sub     t3, a7, t3
        j       .LBB4_1
.LBB4_4:
        // polynomial.c:72  }
        lw      s0, 28(sp)
        lw      s1, 24(sp)
        lw      s2, 20(sp)
        lw      s3, 16(sp)
        lw      s4, 12(sp)
        addi    sp, sp, 32
        ret
.Lfunc_end4:
        .size add_product, .Lfunc_end4-add_product
        .type ROOTS,@object
        .section .rodata.ROOTS,"a",@progbits
        .p2align 1, 0x0
ROOTS:
        .half 1
        .half 1729
        .half 2580
        .half 3289
        .half 2642
        .half 630
        .half 1897
        .half 848
        .half 1062
        .half 1919
        .half 193
        .half 797
        .half 2786
        .half 3260
        .half 569
        .half 1746
        .half 296
        .half 2447
        .half 1339
        .half 1476
        .half 3046
        .half 56
        .half 2240
        .half 1333
        .half 1426
        .half 2094
        .half 535
        .half 2882
        .half 2393
        .half 2879
        .half 1974
        .half 821
        .half 289
        .half 331
        .half 3253
        .half 1756
        .half 1197
        .half 2304
        .half 2277
        .half 2055
        .half 650
        .half 1977
        .half 2513
        .half 632
        .half 2865
        .half 33
        .half 1320
        .half 1915
        .half 2319
        .half 1435
        .half 807
        .half 452
        .half 1438
        .half 2868
        .half 1534
        .half 2402
        .half 2647
        .half 2617
        .half 1481
        .half 648
        .half 2474
        .half 3110
        .half 1227
        .half 910
        .half 17
        .half 2761
        .half 583
        .half 2649
        .half 1637
        .half 723
        .half 2288
        .half 1100
        .half 1409
        .half 2662
        .half 3281
        .half 233
        .half 756
        .half 2156
        .half 3015
        .half 3050
        .half 1703
        .half 1651
        .half 2789
        .half 1789
        .half 1847
        .half 952
        .half 1461
        .half 2687
        .half 939
        .half 2308
        .half 2437
        .half 2388
        .half 733
        .half 2337
        .half 268
        .half 641
        .half 1584
        .half 2298
        .half 2037
        .half 3220
        .half 375
        .half 2549
        .half 2090
        .half 1645
        .half 1063
        .half 319
        .half 2773
        .half 757
        .half 2099
        .half 561
        .half 2466
        .half 2594
        .half 2804
        .half 1092
        .half 403
        .half 1026
        .half 1143
        .half 2150
        .half 2775
        .half 886
        .half 1722
        .half 1212
        .half 1874
        .half 1029
        .half 2110
        .half 2935
        .half 885
        .half 2154
        .size ROOTS, 256
        .text
        .p2align 2
        .globl random_below_q
        .globl random_word
        .section .text.packed_number,"ax",@progbits
        .globl packed_number
        .p2align 2
        .type packed_number,@function
packed_number:
        // encoding.c:8  int first = index * bits, last = first + bits - 1;
        mul     a2, a2, a1
        add     a3, a1, a2
        addi    a3, a3, -1
        // encoding.c:10  for (int position = last / 8; position >= first / 8; position--)
        srai    a4, a3, 31
        srli    a4, a4, 29
        add     a3, a3, a4
        srai    a4, a2, 31
        srli    a4, a4, 29
        add     a4, a2, a4
        srai    a5, a3, 3
        srai    a3, a4, 3
        bge     a5, a3, .LBB0_2
        li      a4, 0
        j       .LBB0_4
.LBB0_2:
        li      a4, 0
.LBB0_3.4:
        mv      a6, a5
        // encoding.c:11  window = window << 8 | bytes[position];
        add     a5, a0, a5
        lbu     a5, 0(a5)
        slli    a4, a4, 8
        or      a4, a4, a5
        // encoding.c:10  for (int position = last / 8; position >= first / 8; position--)
        addi    a5, a6, -1
        blt     a3, a6, .LBB0_3.4
.LBB0_4:
        // encoding.c:12  return (uint16_t)(window >> first % 8 & ((1u << bits) - 1));
        andi    a2, a2, 7
        srl     a0, a4, a2
        li      a2, -1
        sll     a1, a2, a1
        not     a1, a1
        and     a0, a0, a1
        slli    a0, a0, 16
        srli    a0, a0, 16
        ret
.Lfunc_end0.4:
        .size packed_number, .Lfunc_end0.4-packed_number
        .section .text.decode_key,"ax",@progbits
        .globl decode_key
        .p2align 2
        .type decode_key,@function
decode_key:
        // encoding.c:15  void decode_key(polynomial *values, const uint8_t *bytes) {
        li      a2, 0
        lui     a3, 1
        lui     a4, 15
        addi    a3, a3, -767
        addi    a4, a4, 767
        li      a5, 256
        j       .LBB1_2.4
.LBB1_1.4:
        // encoding.c:12  return (uint16_t)(window >> first % 8 & ((1u << bits) - 1));
        andi    a6, a6, 4
        srl     a6, t0, a6
        slli    a6, a6, 20
        srli    a6, a6, 20
        // encoding.c:17  values->at[index] = packed_number(bytes, KEY_BITS, index) % Q;
        sltu    a7, a6, a3
        addi    a7, a7, -1
        and     a7, a7, a4
        add     a6, a6, a7
        slli    a7, a2, 1
        add     a7, a0, a7
        // encoding.c:16  for (int index = 0; index < COEFFICIENTS; index++)
        addi    a2, a2, 1
        // encoding.c:17  values->at[index] = packed_number(bytes, KEY_BITS, index) % Q;
        sh      a6, 0(a7)
        // encoding.c:16  for (int index = 0; index < COEFFICIENTS; index++)
        beq     a2, a5, .LBB1_4
.LBB1_2.4:
        // encoding.c:8  int first = index * bits, last = first + bits - 1;
        slli    a6, a2, 2
        slli    a7, a2, 3
        add     a6, a7, a6
        // encoding.c:10  for (int position = last / 8; position >= first / 8; position--)
        addi    a7, a6, 11
        srli    t1, a7, 3
        li      t0, 0
        srli    a7, a6, 3
        bltu    t1, a7, .LBB1_1.4
.LBB1_3.4:
        mv      t2, t1
        // encoding.c:11  window = window << 8 | bytes[position];
        add     t1, a1, t1
        lbu     t1, 0(t1)
        slli    t0, t0, 8
        or      t0, t0, t1
        // encoding.c:10  for (int position = last / 8; position >= first / 8; position--)
        addi    t1, t2, -1
        bltu    a7, t2, .LBB1_3.4
        j       .LBB1_1.4
.LBB1_4:
        // encoding.c:18  }
        ret
.Lfunc_end1.4:
        .size decode_key, .Lfunc_end1.4-decode_key
        .section .text.decompress,"ax",@progbits
        .globl decompress
        .p2align 2
        .type decompress,@function
decompress:
        // encoding.c:20  void decompress(polynomial *values, const uint8_t *bytes, int bits) {
        li      a3, 0
        // encoding.c:21  uint32_t half = 1u << (bits - 1);
        addi    a4, a2, -1
        li      a5, 1
        li      a6, -1
        lui     a7, 1
        sll     a5, a5, a4
        sll     t0, a6, a2
        addi    a6, a7, -767
        not     a7, t0
        slli    a7, a7, 16
        srli    a7, a7, 16
        li      t0, 256
        j       .LBB2_3.4
.LBB2_1.4:
        li      t3, 0
.LBB2_2.4:
        // encoding.c:12  return (uint16_t)(window >> first % 8 & ((1u << bits) - 1));
        andi    t1, t1, 7
        srl     t1, t3, t1
        // encoding.c:23  values->at[index] = (uint16_t)(((uint32_t)packed_number(bytes, bits, index) * Q + half) >> bits);
        slli    t2, a3, 1
        add     t2, a0, t2
        and     t1, a7, t1
        mul     t1, t1, a6
        add     t1, t1, a5
        srl     t1, t1, a2
        // encoding.c:22  for (int index = 0; index < COEFFICIENTS; index++)
        addi    a3, a3, 1
        // encoding.c:23  values->at[index] = (uint16_t)(((uint32_t)packed_number(bytes, bits, index) * Q + half) >> bits);
        sh      t1, 0(t2)
        // encoding.c:22  for (int index = 0; index < COEFFICIENTS; index++)
        beq     a3, t0, .LBB2_6
.LBB2_3.4:
        // encoding.c:8  int first = index * bits, last = first + bits - 1;
        mul     t1, a3, a2
        add     t2, t1, a4
        // encoding.c:10  for (int position = last / 8; position >= first / 8; position--)
        srai    t3, t2, 31
        srli    t3, t3, 29
        add     t2, t2, t3
        srai    t3, t1, 31
        srli    t3, t3, 29
        add     t3, t1, t3
        srai    t4, t2, 3
        srai    t2, t3, 3
        blt     t4, t2, .LBB2_1.4
        li      t3, 0
.LBB2_5:
        mv      t5, t4
        // encoding.c:11  window = window << 8 | bytes[position];
        add     t4, a1, t4
        lbu     t4, 0(t4)
        slli    t3, t3, 8
        or      t3, t3, t4
        // encoding.c:10  for (int position = last / 8; position >= first / 8; position--)
        addi    t4, t5, -1
        blt     t2, t5, .LBB2_5
        j       .LBB2_2.4
.LBB2_6:
        // encoding.c:24  }
        ret
.Lfunc_end2.4:
        .size decompress, .Lfunc_end2.4-decompress
        .section .text.sample_matrix_entry,"ax",@progbits
        .globl sample_matrix_entry
        .p2align 2
        .type sample_matrix_entry,@function
sample_matrix_entry:
        // encoding.c:26  void sample_matrix_entry(polynomial *entry, const uint8_t seed[SEED_BYTES], uint8_t row, uint8_t column) {
        addi    sp, sp, -416
        sw      ra, 412(sp)
        sw      s0, 408(sp)
        sw      s1, 404(sp)
        sw      s2, 400(sp)
        sw      s3, 396(sp)
        sw      s4, 392(sp)
        sw      s5, 388(sp)
        sw      s6, 384(sp)
        sw      s7, 380(sp)
        mv      s1, a3
        mv      s2, a2
        mv      s3, a1
        mv      s0, a0
        // encoding.c:27  keccak_state state = {0};
        addi    a0, sp, 176
        li      a2, 200
        addi    s4, sp, 176
        li      a1, 0
        call    memset
        li      a0, 0
        li      a1, 0
        li      a2, 32
.LBB3_1.4:
        // encoding.c:29  keccak_add_byte(&state, position, seed[position]);
        add     a3, s3, a1
        // keccak.h:24  state->lane[position / 8] ^= (uint64_t)byte << 8 * (position % 8);
        andi    a4, a0, 56
        andi    a5, a1, -8
        // encoding.c:29  keccak_add_byte(&state, position, seed[position]);
        lbu     a3, 0(a3)
        // keccak.h:24  state->lane[position / 8] ^= (uint64_t)byte << 8 * (position % 8);
        addi    a6, a4, -32
        add     a5, s4, a5
        srai    a7, a6, 31
        srli    a6, a6, 31
        sll     a3, a3, a4
        lw      a4, 0(a5)
        lw      t0, 4(a5)
        addi    a6, a6, -1
        and     a7, a7, a3
        and     a3, a6, a3
        // encoding.c:28  for (unsigned position = 0; position < SEED_BYTES; position++)
        addi    a1, a1, 1
        // keccak.h:24  state->lane[position / 8] ^= (uint64_t)byte << 8 * (position % 8);
        xor     a3, a3, t0
        xor     a4, a7, a4
        sw      a4, 0(a5)
        sw      a3, 4(a5)
        // encoding.c:28  for (unsigned position = 0; position < SEED_BYTES; position++)
        addi    a0, a0, 8
        bne     a1, a2, .LBB3_1.4
        li      s3, 0
        // keccak.h:24  state->lane[position / 8] ^= (uint64_t)byte << 8 * (position % 8);
        lw      a0, 208(sp)
        slli    s2, s2, 8
        lui     a1, 496
        lw      a2, 340(sp)
        lui     a3, 524288
        or      a4, s2, s1
        addi    s1, sp, 176
        or      a1, a4, a1
        addi    s2, sp, 8
        xor     a0, a1, a0
        li      s4, 168
        xor     a2, a2, a3
        li      s6, 13
        sw      a0, 208(sp)
        li      s5, 110
        slli    s6, s6, 8
        sw      a2, 340(sp)
        li      s7, 256
        j       .LBB3_4
.LBB3_3:
        // encoding.c:36  while (filled < COEFFICIENTS) {
        bge     s3, s7, .LBB3_16
.LBB3_4:
        // encoding.c:38  keccak_permute(&state);
        addi    a0, sp, 176
        call    keccak_permute
        li      a0, 0
        li      a1, 0
        j       .LBB3_7
.LBB3_5:
        srl     a2, a3, a2
.LBB3_6:
        // encoding.c:40  block[position] = keccak_byte(&state, position);
        add     a3, s2, a1
        // encoding.c:39  for (unsigned position = 0; position < SHAKE128_RATE; position++)
        addi    a1, a1, 1
        // encoding.c:40  block[position] = keccak_byte(&state, position);
        sb      a2, 0(a3)
        // encoding.c:39  for (unsigned position = 0; position < SHAKE128_RATE; position++)
        addi    a0, a0, 8
        beq     a1, s4, .LBB3_9
.LBB3_7:
        // keccak.h:28  return (uint8_t)(state->lane[position / 8] >> 8 * (position % 8));
        andi    a4, a1, -8
        add     a4, s1, a4
        lw      a3, 4(a4)
        andi    a2, a0, 56
        addi    a5, a2, -32
        bgez    a5, .LBB3_5
        lw      a4, 0(a4)
        slli    a3, a3, 1
        srl     a4, a4, a2
        not     a2, a2
        sll     a2, a3, a2
        or      a2, a4, a2
        j       .LBB3_6
.LBB3_9:
        li      a0, 0
.LBB3_10:
        // encoding.c:8  int first = index * bits, last = first + bits - 1;
        slli    a1, a0, 2
        slli    a2, a0, 3
        add     a1, a2, a1
        // encoding.c:10  for (int position = last / 8; position >= first / 8; position--)
        addi    a4, a1, 11
        srli    a4, a4, 3
        li      a3, 0
        srli    a2, a1, 3
        bltu    a4, a2, .LBB3_12
.LBB3_11:
        mv      a5, a4
        // encoding.c:11  window = window << 8 | bytes[position];
        add     a4, s2, a4
        lbu     a4, 0(a4)
        slli    a3, a3, 8
        or      a3, a3, a4
        // encoding.c:10  for (int position = last / 8; position >= first / 8; position--)
        addi    a4, a5, -1
        bltu    a2, a5, .LBB3_11
.LBB3_12:
        // encoding.c:12  return (uint16_t)(window >> first % 8 & ((1u << bits) - 1));
        andi    a1, a1, 4
        srl     a1, a3, a1
        slli    a1, a1, 20
        srli    a1, a1, 20
        // encoding.c:43  if (candidate < Q)
        bltu    s6, a1, .LBB3_14
        // encoding.c:44  entry->at[filled++] = candidate;
        slli    a2, s3, 1
        addi    s3, s3, 1
        add     a2, s0, a2
        sh      a1, 0(a2)
.LBB3_14:
        // encoding.c:41  for (int index = 0; index < SHAKE128_RATE * 8 / KEY_BITS && filled < COEFFICIENTS; index++) {
        bltu    s5, a0, .LBB3_3
        addi    a0, a0, 1
        blt     s3, s7, .LBB3_10
        j       .LBB3_3
.LBB3_16:
        // encoding.c:47  }
        lw      ra, 412(sp)
        lw      s0, 408(sp)
        lw      s1, 404(sp)
        lw      s2, 400(sp)
        lw      s3, 396(sp)
        lw      s4, 392(sp)
        lw      s5, 388(sp)
        lw      s6, 384(sp)
        lw      s7, 380(sp)
        addi    sp, sp, 416
        ret
.Lfunc_end3.4:
        .size sample_matrix_entry, .Lfunc_end3.4-sample_matrix_entry
        .text
        .p2align 2
        .section .text.keccak_mix,"ax",@progbits
        .globl keccak_mix
        .p2align 2
        .type keccak_mix,@function
keccak_mix:
        // keccak.c:20  void keccak_mix(keccak_state *mixed, const keccak_state *state) {
        addi    sp, sp, -64
        sw      ra, 60(sp)
        sw      s0, 56(sp)
        sw      s1, 52(sp)
        sw      s2, 48(sp)
        mv      s1, a1
        mv      s0, a0
        // keccak.c:21  uint64_t parities[5] = {0};
        addi    a0, sp, 8
        li      a2, 40
        addi    s2, sp, 8
        li      a1, 0
        call    memset
        li      a0, 0
        li      a1, 205
        li      a2, 25
        mv      a3, s1
.LBB0_1.5:
        // keccak.c:23  parities[lane % 5] ^= state->lane[lane];
        lw      a4, 0(a3)
        lw      a5, 4(a3)
        mul     a6, a0, a1
        srli    a6, a6, 10
        andi    a7, a6, 63
        slli    a6, a6, 2
        add     a6, a6, a7
        sub     a6, a0, a6
        zext.b  a6, a6
        slli    a6, a6, 3
        add     a6, s2, a6
        lw      a7, 4(a6)
        lw      t0, 0(a6)
        // keccak.c:22  for (int lane = 0; lane < KECCAK_LANES; lane++)
        addi    a0, a0, 1
        // keccak.c:23  parities[lane % 5] ^= state->lane[lane];
        xor     a5, a7, a5
        xor     a4, t0, a4
        sw      a4, 0(a6)
        sw      a5, 4(a6)
        // keccak.c:22  for (int lane = 0; lane < KECCAK_LANES; lane++)
        addi    a3, a3, 8
        bne     a0, a2, .LBB0_1.5
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        lw      a6, 0(s1)
        lw      a7, 4(s1)
        // keccak.c:25  uint64_t effect = parities[(x + 4) % 5] ^ rotated(parities[(x + 1) % 5], 1);
        lw      a3, 16(sp)
        lw      a2, 20(sp)
        lw      a0, 24(sp)
        lw      a1, 28(sp)
        lw      t0, 40(sp)
        lw      a4, 40(sp)
        lw      t1, 44(sp)
        lw      a5, 44(sp)
        // keccak.c:17  return lane << distance | lane >> (-distance & 63);
        srli    t2, a3, 31
        slli    t3, a2, 1
        srli    t4, a2, 31
        slli    t5, a3, 1
        or      t2, t3, t2
        or      t3, t5, t4
        // keccak.c:25  uint64_t effect = parities[(x + 4) % 5] ^ rotated(parities[(x + 1) % 5], 1);
        xor     t0, t3, t0
        xor     t1, t2, t1
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        xor     a7, t1, a7
        xor     a6, t0, a6
        sw      a6, 0(s0)
        sw      a7, 4(s0)
        lw      a6, 44(s1)
        lw      a7, 40(s1)
        xor     a6, t1, a6
        xor     a7, t0, a7
        // keccak.c:17  return lane << distance | lane >> (-distance & 63);
        srli    t2, a7, 28
        slli    t3, a6, 4
        srli    a6, a6, 28
        slli    a7, a7, 4
        or      t2, t3, t2
        or      a6, a7, a6
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        sw      t2, 128(s0)
        sw      a6, 132(s0)
        lw      a6, 80(s1)
        lw      a7, 84(s1)
        xor     a6, t0, a6
        xor     a7, t1, a7
        // keccak.c:17  return lane << distance | lane >> (-distance & 63);
        srli    t2, a7, 29
        slli    t3, a6, 3
        srli    a6, a6, 29
        slli    a7, a7, 3
        or      t2, t3, t2
        or      a6, a7, a6
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        sw      t2, 56(s0)
        sw      a6, 60(s0)
        lw      t4, 120(s1)
        lw      t3, 124(s1)
        // keccak.c:25  uint64_t effect = parities[(x + 4) % 5] ^ rotated(parities[(x + 1) % 5], 1);
        lw      t2, 8(sp)
        lw      a7, 8(sp)
        lw      t5, 12(sp)
        lw      a6, 12(sp)
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        xor     t4, t0, t4
        xor     t3, t1, t3
        // keccak.c:17  return lane << distance | lane >> (-distance & 63);
        srli    t6, t3, 23
        slli    s2, t4, 9
        or      t6, s2, t6
        srli    s2, a0, 31
        srli    t4, t4, 23
        slli    t3, t3, 9
        or      t3, t3, t4
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        sw      t3, 184(s0)
        sw      t6, 188(s0)
        lw      t3, 160(s1)
        lw      t4, 164(s1)
        // keccak.c:17  return lane << distance | lane >> (-distance & 63);
        slli    t6, a1, 1
        or      t6, t6, s2
        srli    s2, a1, 31
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        xor     t1, t1, t4
        xor     t0, t0, t3
        // keccak.c:17  return lane << distance | lane >> (-distance & 63);
        srli    t3, t0, 14
        slli    t4, t1, 18
        or      t3, t4, t3
        slli    t4, a0, 1
        srli    t1, t1, 14
        slli    t0, t0, 18
        or      t0, t0, t1
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        sw      t0, 112(s0)
        sw      t3, 116(s0)
        lw      t0, 8(s1)
        lw      t1, 12(s1)
        // keccak.c:17  return lane << distance | lane >> (-distance & 63);
        or      t3, t4, s2
        // keccak.c:25  uint64_t effect = parities[(x + 4) % 5] ^ rotated(parities[(x + 1) % 5], 1);
        xor     t2, t3, t2
        xor     t3, t6, t5
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        xor     t1, t3, t1
        xor     t0, t2, t0
        // keccak.c:17  return lane << distance | lane >> (-distance & 63);
        srli    t4, t0, 31
        slli    t5, t1, 1
        srli    t1, t1, 31
        slli    t0, t0, 1
        or      t4, t5, t4
        or      t0, t0, t1
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        sw      t0, 80(s0)
        sw      t4, 84(s0)
        lw      t0, 52(s1)
        lw      t1, 48(s1)
        xor     t0, t3, t0
        xor     t1, t2, t1
        // keccak.c:17  return lane << distance | lane >> (-distance & 63);
        srli    t4, t1, 20
        slli    t5, t0, 12
        srli    t0, t0, 20
        slli    t1, t1, 12
        or      t4, t5, t4
        or      t0, t1, t0
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        sw      t4, 8(s0)
        sw      t0, 12(s0)
        lw      t0, 88(s1)
        lw      t1, 92(s1)
        xor     t0, t2, t0
        xor     t1, t3, t1
        // keccak.c:17  return lane << distance | lane >> (-distance & 63);
        srli    t4, t1, 22
        slli    t5, t0, 10
        srli    t0, t0, 22
        slli    t1, t1, 10
        or      t4, t5, t4
        or      t0, t1, t0
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        sw      t4, 136(s0)
        sw      t0, 140(s0)
        lw      t4, 132(s1)
        lw      t5, 128(s1)
        // keccak.c:25  uint64_t effect = parities[(x + 4) % 5] ^ rotated(parities[(x + 1) % 5], 1);
        lw      t0, 36(sp)
        lw      t1, 32(sp)
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        xor     t4, t3, t4
        xor     t5, t2, t5
        // keccak.c:17  return lane << distance | lane >> (-distance & 63);
        srli    t6, t5, 19
        slli    s2, t4, 13
        or      t6, s2, t6
        srli    s2, t1, 31
        srli    t4, t4, 19
        slli    t5, t5, 13
        or      t4, t5, t4
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        sw      t6, 64(s0)
        sw      t4, 68(s0)
        lw      t4, 168(s1)
        lw      t5, 172(s1)
        // keccak.c:17  return lane << distance | lane >> (-distance & 63);
        slli    t6, t0, 1
        or      t6, t6, s2
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        xor     t2, t2, t4
        xor     t3, t3, t5
        // keccak.c:17  return lane << distance | lane >> (-distance & 63);
        srli    t4, t3, 30
        slli    t5, t2, 2
        or      t4, t5, t4
        srli    t5, t0, 31
        srli    t2, t2, 30
        slli    t3, t3, 2
        or      t2, t3, t2
        slli    t3, t1, 1
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        sw      t4, 192(s0)
        sw      t2, 196(s0)
        lw      t2, 16(s1)
        lw      t4, 20(s1)
        // keccak.c:17  return lane << distance | lane >> (-distance & 63);
        or      t3, t3, t5
        // keccak.c:25  uint64_t effect = parities[(x + 4) % 5] ^ rotated(parities[(x + 1) % 5], 1);
        xor     a3, t3, a3
        xor     a2, t6, a2
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        xor     t3, a2, t4
        xor     t2, a3, t2
        // keccak.c:17  return lane << distance | lane >> (-distance & 63);
        srli    t4, t2, 2
        slli    t5, t3, 30
        srli    t3, t3, 2
        slli    t2, t2, 30
        or      t4, t5, t4
        or      t2, t2, t3
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        sw      t4, 160(s0)
        sw      t2, 164(s0)
        lw      t2, 56(s1)
        lw      t3, 60(s1)
        xor     t2, a3, t2
        xor     t3, a2, t3
        // keccak.c:17  return lane << distance | lane >> (-distance & 63);
        srli    t4, t3, 26
        slli    t5, t2, 6
        srli    t2, t2, 26
        slli    t3, t3, 6
        or      t4, t5, t4
        or      t2, t3, t2
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        sw      t4, 88(s0)
        sw      t2, 92(s0)
        lw      t2, 100(s1)
        lw      t3, 96(s1)
        // keccak.c:17  return lane << distance | lane >> (-distance & 63);
        srli    t4, a5, 31
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        xor     t2, a2, t2
        xor     t3, a3, t3
        // keccak.c:17  return lane << distance | lane >> (-distance & 63);
        srli    t5, t3, 21
        slli    t6, t2, 11
        srli    t2, t2, 21
        slli    t3, t3, 11
        or      t5, t6, t5
        or      t2, t3, t2
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        sw      t5, 16(s0)
        sw      t2, 20(s0)
        lw      t2, 136(s1)
        lw      t3, 140(s1)
        // keccak.c:17  return lane << distance | lane >> (-distance & 63);
        slli    t5, a4, 1
        or      t4, t5, t4
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        xor     t2, a3, t2
        xor     t3, a2, t3
        // keccak.c:17  return lane << distance | lane >> (-distance & 63);
        srli    t5, t3, 17
        slli    t6, t2, 15
        or      t5, t6, t5
        srli    t2, t2, 17
        slli    t3, t3, 15
        or      t2, t3, t2
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        sw      t5, 144(s0)
        sw      t2, 148(s0)
        lw      t2, 176(s1)
        lw      t3, 180(s1)
        // keccak.c:17  return lane << distance | lane >> (-distance & 63);
        srli    a4, a4, 31
        slli    a5, a5, 1
        or      a4, a5, a4
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        xor     a2, a2, t3
        xor     a3, a3, t2
        // keccak.c:17  return lane << distance | lane >> (-distance & 63);
        srli    a5, a3, 3
        slli    t2, a2, 29
        or      a5, t2, a5
        srli    a2, a2, 3
        slli    a3, a3, 29
        or      a2, a3, a2
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        sw      a5, 72(s0)
        sw      a2, 76(s0)
        lw      a2, 24(s1)
        lw      a3, 28(s1)
        // keccak.c:25  uint64_t effect = parities[(x + 4) % 5] ^ rotated(parities[(x + 1) % 5], 1);
        xor     a1, a4, a1
        xor     a0, t4, a0
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        xor     a2, a0, a2
        xor     a3, a1, a3
        // keccak.c:17  return lane << distance | lane >> (-distance & 63);
        srli    a4, a3, 4
        slli    a5, a2, 28
        srli    a2, a2, 4
        slli    a3, a3, 28
        or      a4, a5, a4
        or      a2, a3, a2
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        sw      a4, 40(s0)
        sw      a2, 44(s0)
        lw      a2, 68(s1)
        lw      a3, 64(s1)
        xor     a2, a1, a2
        xor     a3, a0, a3
        // keccak.c:17  return lane << distance | lane >> (-distance & 63);
        srli    a4, a3, 9
        slli    a5, a2, 23
        srli    a2, a2, 9
        slli    a3, a3, 23
        or      a4, a5, a4
        or      a2, a3, a2
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        sw      a4, 168(s0)
        sw      a2, 172(s0)
        lw      a2, 104(s1)
        lw      a3, 108(s1)
        xor     a2, a0, a2
        xor     a3, a1, a3
        // keccak.c:17  return lane << distance | lane >> (-distance & 63);
        srli    a4, a3, 7
        slli    a5, a2, 25
        srli    a2, a2, 7
        slli    a3, a3, 25
        or      a4, a5, a4
        or      a2, a3, a2
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        sw      a4, 96(s0)
        sw      a2, 100(s0)
        lw      a2, 144(s1)
        lw      a3, 148(s1)
        xor     a2, a0, a2
        xor     a3, a1, a3
        // keccak.c:17  return lane << distance | lane >> (-distance & 63);
        srli    a4, a3, 11
        slli    a5, a2, 21
        or      a4, a5, a4
        srli    a5, a6, 31
        srli    a2, a2, 11
        slli    a3, a3, 21
        or      a2, a3, a2
        slli    a3, a7, 1
        srli    a7, a7, 31
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        sw      a4, 24(s0)
        sw      a2, 28(s0)
        lw      a2, 184(s1)
        lw      a4, 188(s1)
        // keccak.c:17  return lane << distance | lane >> (-distance & 63);
        slli    a6, a6, 1
        or      a3, a3, a5
        or      a5, a6, a7
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        xor     a1, a1, a4
        xor     a0, a0, a2
        // keccak.c:17  return lane << distance | lane >> (-distance & 63);
        srli    a2, a0, 8
        slli    a4, a1, 24
        srli    a1, a1, 8
        slli    a0, a0, 24
        or      a2, a4, a2
        or      a0, a0, a1
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        sw      a2, 152(s0)
        sw      a0, 156(s0)
        lw      a2, 32(s1)
        lw      a4, 36(s1)
        // keccak.c:25  uint64_t effect = parities[(x + 4) % 5] ^ rotated(parities[(x + 1) % 5], 1);
        xor     a0, a5, t0
        xor     a1, a3, t1
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        xor     a2, a1, a2
        xor     a4, a0, a4
        // keccak.c:17  return lane << distance | lane >> (-distance & 63);
        srli    a3, a4, 5
        slli    a5, a2, 27
        srli    a2, a2, 5
        slli    a4, a4, 27
        or      a3, a5, a3
        or      a2, a4, a2
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        sw      a3, 120(s0)
        sw      a2, 124(s0)
        lw      a2, 72(s1)
        lw      a3, 76(s1)
        xor     a2, a1, a2
        xor     a3, a0, a3
        // keccak.c:17  return lane << distance | lane >> (-distance & 63);
        srli    a4, a3, 12
        slli    a5, a2, 20
        srli    a2, a2, 12
        slli    a3, a3, 20
        or      a4, a5, a4
        or      a2, a3, a2
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        sw      a4, 48(s0)
        sw      a2, 52(s0)
        lw      a2, 116(s1)
        lw      a3, 112(s1)
        xor     a2, a0, a2
        xor     a3, a1, a3
        // keccak.c:17  return lane << distance | lane >> (-distance & 63);
        srli    a4, a3, 25
        slli    a5, a2, 7
        srli    a2, a2, 25
        slli    a3, a3, 7
        or      a4, a5, a4
        or      a2, a3, a2
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        sw      a4, 176(s0)
        sw      a2, 180(s0)
        lw      a2, 152(s1)
        lw      a3, 156(s1)
        xor     a2, a1, a2
        xor     a3, a0, a3
        // keccak.c:17  return lane << distance | lane >> (-distance & 63);
        srli    a4, a3, 24
        slli    a5, a2, 8
        srli    a2, a2, 24
        slli    a3, a3, 8
        or      a4, a5, a4
        or      a2, a3, a2
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        sw      a4, 104(s0)
        sw      a2, 108(s0)
        lw      a2, 192(s1)
        lw      a3, 196(s1)
        xor     a1, a1, a2
        xor     a0, a0, a3
        // keccak.c:17  return lane << distance | lane >> (-distance & 63);
        srli    a2, a0, 18
        slli    a3, a1, 14
        srli    a1, a1, 18
        slli    a0, a0, 14
        or      a2, a3, a2
        or      a0, a0, a1
        // keccak.c:28  mixed->lane[target] = rotated(state->lane[source] ^ effect, ROTATIONS[source]);
        sw      a2, 32(s0)
        sw      a0, 36(s0)
        // keccak.c:31  }
        lw      ra, 60(sp)
        lw      s0, 56(sp)
        lw      s1, 52(sp)
        lw      s2, 48(sp)
        addi    sp, sp, 64
        ret
.Lfunc_end0.5:
        .size keccak_mix, .Lfunc_end0.5-keccak_mix
        .section .text.keccak_permute,"ax",@progbits
        .globl keccak_permute
        .p2align 2
        .type keccak_permute,@function
keccak_permute:
        // keccak.c:33  void keccak_permute(keccak_state *state) {
        addi    sp, sp, -240
        sw      ra, 236(sp)
        sw      s0, 232(sp)
        sw      s1, 228(sp)
        sw      s2, 224(sp)
        sw      s3, 220(sp)
        sw      s4, 216(sp)
        sw      s5, 212(sp)
        sw      s6, 208(sp)
        mv      s0, a0
        li      s1, 0
        li      s2, 205
        addi    s3, sp, 8
        li      s4, 25
        lui     s5, %hi(KECCAK_CONSTANTS)
        addi    s5, s5, %lo(KECCAK_CONSTANTS)
        li      s6, 24
.LBB1_1.5:
        // keccak.c:36  keccak_mix(&mixed, state);
        addi    a0, sp, 8
        mv      a1, s0
        call    keccak_mix
        li      a3, 0
        mv      a0, s0
        addi    a1, sp, 8
.LBB1_2.5:
        // keccak.h:20  return lane - lane % 5 + (lane + distance) % 5;
        mul     a4, a3, s2
        addi    a2, a3, 1
        addi    a5, a3, 2
        srli    a6, a4, 10
        addi    a4, a4, 205
        zext.b  a7, a5
        andi    t0, a6, 63
        slli    a6, a6, 2
        srli    a4, a4, 10
        mul     a7, a7, s2
        add     a6, a6, t0
        andi    t0, a4, 63
        slli    a4, a4, 2
        srli    a7, a7, 10
        add     a4, a4, t0
        slli    t0, a7, 2
        sub     a5, a5, a7
        sub     a5, a5, t0
        // keccak.c:39  state->lane[lane] = mixed.lane[lane] ^ product;
        lw      a7, 0(a1)
        lw      t0, 4(a1)
        // keccak.h:20  return lane - lane % 5 + (lane + distance) % 5;
        sub     a6, a3, a6
        zext.b  a6, a6
        sub     a4, a2, a4
        sub     a3, a3, a6
        zext.b  a4, a4
        zext.b  a5, a5
        // keccak.c:38  uint64_t product = ~mixed.lane[keccak_along_row(lane, 1)] & mixed.lane[keccak_along_row(lane, 2)];
        slli    a3, a3, 3
        slli    a4, a4, 3
        slli    a5, a5, 3
        add     a3, s3, a3
        add     a4, a3, a4
        add     a3, a3, a5
        lw      a5, 0(a4)
        lw      a4, 4(a4)
        lw      a6, 0(a3)
        lw      a3, 4(a3)
        // keccak.c:37  for (int lane = 0; lane < KECCAK_LANES; lane++) {
        addi    a1, a1, 8
        // keccak.c:38  uint64_t product = ~mixed.lane[keccak_along_row(lane, 1)] & mixed.lane[keccak_along_row(lane, 2)];
        not     a5, a5
        not     a4, a4
        and     a3, a3, a4
        and     a4, a6, a5
        // keccak.c:39  state->lane[lane] = mixed.lane[lane] ^ product;
        xor     a4, a7, a4
        xor     a3, t0, a3
        sw      a4, 0(a0)
        sw      a3, 4(a0)
        // keccak.c:37  for (int lane = 0; lane < KECCAK_LANES; lane++) {
        addi    a0, a0, 8
        mv      a3, a2
        bne     a2, s4, .LBB1_2.5
        // keccak.c:41  state->lane[0] ^= KECCAK_CONSTANTS[round];
        slli    a0, s1, 3
        lw      a1, 0(s0)
        lw      a2, 4(s0)
        add     a0, s5, a0
        lw      a3, 4(a0)
        lw      a0, 0(a0)
        // keccak.c:34  for (int round = 0; round < KECCAK_ROUNDS; round++) {
        addi    s1, s1, 1
        // keccak.c:41  state->lane[0] ^= KECCAK_CONSTANTS[round];
        xor     a2, a2, a3
        xor     a0, a1, a0
        sw      a0, 0(s0)
        sw      a2, 4(s0)
        // keccak.c:34  for (int round = 0; round < KECCAK_ROUNDS; round++) {
        bne     s1, s6, .LBB1_1.5
        // keccak.c:43  }
        lw      ra, 236(sp)
        lw      s0, 232(sp)
        lw      s1, 228(sp)
        lw      s2, 224(sp)
        lw      s3, 220(sp)
        lw      s4, 216(sp)
        lw      s5, 212(sp)
        lw      s6, 208(sp)
        addi    sp, sp, 240
        ret
.Lfunc_end1.5:
        .size keccak_permute, .Lfunc_end1.5-keccak_permute
        .type KECCAK_CONSTANTS,@object
        .section .rodata.KECCAK_CONSTANTS,"a",@progbits
        .globl KECCAK_CONSTANTS
        .p2align 3, 0x0
KECCAK_CONSTANTS:
        .quad 1
        .quad 32898
        .quad -9223372036854742902
        .quad -9223372034707259392
        .quad 32907
        .quad 2147483649
        .quad -9223372034707259263
        .quad -9223372036854743031
        .quad 138
        .quad 136
        .quad 2147516425
        .quad 2147483658
        .quad 2147516555
        .quad -9223372036854775669
        .quad -9223372036854742903
        .quad -9223372036854743037
        .quad -9223372036854743038
        .quad -9223372036854775680
        .quad 32778
        .quad -9223372034707292150
        .quad -9223372034707259263
        .quad -9223372036854742912
        .quad 2147483649
        .quad -9223372034707259384
        .size KECCAK_CONSTANTS, 192
        .type ROTATIONS,@object
        .section .rodata.ROTATIONS,"a",@progbits
ROTATIONS:
        .ascii "\000\001>\034\033$,\0067\024\003\n+\031')-\017\025\b\022\002=8\016"
        .size ROTATIONS, 25
        .text
        .p2align 2
        .text
// memcpy and memset, for programs that do not bring their own.
        .p2align 2
// t0 is cleared between elements, so that no element overwrites its neighbour, which may be another share.
        .type memcpy,@function
memcpy:
        beqz    a2, .Ldone
        or      t2, a0, a1
        or      t2, t2, a2
        andi    t2, t2, 3
        li      t0, 0
        mv      t1, a0
        add     a2, a2, a0
        bnez    t2, .Lbytes
.Ltmp0.6:
        lw      t0, 0(a1)
        addi    a1, a1, 4
        sw      t0, 0(t1)
        addi    t1, t1, 4
        li      t0, 0
        bne     t1, a2, .Ltmp0.6
        ret
.Lbytes:
.Ltmp1.6:
        lbu     t0, 0(a1)
        addi    a1, a1, 1
        sb      t0, 0(t1)
        addi    t1, t1, 1
        li      t0, 0
        bne     t1, a2, .Ltmp1.6
        ret
.Ltmp2.6:
        .size memcpy, .Ltmp2.6-memcpy
        .type memset,@function
memset:
        beqz    a2, .Ldone
        mv      t1, a0
        add     a2, a2, a0
.Ltmp3.6:
        sb      a1, 0(t1)
        addi    t1, t1, 1
        bne     t1, a2, .Ltmp3.6
.Ldone:
        ret
.Ltmp4.6:
        .size memset, .Ltmp4.6-memset
