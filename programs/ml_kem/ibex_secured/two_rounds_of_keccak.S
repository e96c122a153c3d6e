// Repaired for ibex_secured with --ram macro at order 1, in the glitch+transition model.
        .option norelax
        .option norvc
# coco: random from random_word
# coco: random from random_below_q mod 3329
# coco: secret state = state+0[200] ^ state+200[200]
        .globl random_below_q
        .globl random_word
        .section .text.main,"ax",@progbits
        .weak main
        .p2align 2
        .type main,@function
main:
        // keccak.c:7  int main(void) {
        addi    sp, sp, -16
        sw      ra, 12(sp)
        sw      s0, 8(sp)
        // keccak.c:8  masked_keccak_round(&state, 0);
        lui     s0, %hi(state)
        addi    s0, s0, %lo(state)
        mv      a0, s0
        li      a1, 0
        call    masked_keccak_round
        // keccak.c:9  masked_keccak_round(&state, 1);
        li      a1, 1
        mv      a0, s0
        call    masked_keccak_round
        // keccak.c:10  return 0;
        li      a0, 0
        lw      ra, 12(sp)
        lw      s0, 8(sp)
        addi    sp, sp, 16
        ret
.Lfunc_end0.0:
        .size main, .Lfunc_end0.0-main
        .type state,@object
        .section .bss.state,"aw",@nobits
        .weak state
        .p2align 3, 0x0
state:
        .zero 400
        .size state, 400
        .text
        .p2align 2
        .globl random_below_q
        .globl random_word
        .section .text.masked_keccak_round,"ax",@progbits
        .globl masked_keccak_round
        .p2align 2
        .type masked_keccak_round,@function
masked_keccak_round:
        // hash.c:19  void masked_keccak_round(masked_keccak_state *state, int round) {
        addi    sp, sp, -480
        sw      ra, 476(sp)
        sw      s0, 472(sp)
        sw      s1, 468(sp)
        sw      s2, 464(sp)
        sw      s3, 460(sp)
        sw      s4, 456(sp)
        sw      s5, 452(sp)
        sw      s6, 448(sp)
        sw      s7, 444(sp)
        sw      s8, 440(sp)
        sw      s9, 436(sp)
        sw      s10, 432(sp)
        sw      s11, 428(sp)
        sw      a1, 12(sp)
        mv      s0, a0
        // hash.c:22  keccak_mix(&mixed.share[share], &state->share[share]);
        addi    a0, sp, 24
        mv      a1, s0
        call    keccak_mix
        // hash.c:23  state->share[share] = mixed.share[share];
        addi    a1, sp, 24
        li      a2, 200
        mv      a0, s0
        call    memcpy
        // hash.c:22  keccak_mix(&mixed.share[share], &state->share[share]);
        addi    s3, sp, 224
        sw      s0, 16(sp)
        addi    s0, s0, 200
        mv      a0, s3
        mv      a1, s0
        call    keccak_mix
        // hash.c:23  state->share[share] = mixed.share[share];
        li      a2, 200
        sw      s0, 20(sp)
        mv      a0, s0
        mv      a1, s3
        call    memcpy
        li      s3, 0
        li      s6, 0
        li      s7, 1
        li      s8, 2
        lui     s10, 838861
        addi    s10, s10, -819
.LBB0_1.1:
        mulhu   a0, s6, s10
        mulhu   a1, s7, s10
        mulhu   a2, s8, s10
        addi    s6, s6, 1               # fix: moved up, to keep shares apart
        addi    s1, sp, 240
        add     s1, s1, s3
        addi    s0, sp, 24
        add     s0, s0, s3
        srli    a0, a0, 2
        srli    a1, a1, 2
        srli    a2, a2, 2
        slli    a3, a0, 3
        slli    a0, a0, 5
        slli    a4, a1, 3
        slli    a1, a1, 5
        add     a0, a0, a3
        slli    a3, a2, 3
        slli    a2, a2, 5
        add     a1, a1, a4
        add     a2, a2, a3
        sub     a1, a0, a1
        sub     a0, a0, a2
        // hash.c:26  for (int half = 0; half < 2; half++) {
        add     s1, s1, a0
        add     s0, s0, a1
        // hash.c:10  word.share[share] = (uint32_t)(state->share[share].lane[index / 2] >> 32 * (index % 2));
        lw      s4, 0(s1)
        lw      a0, 8(s0)
        lw      s2, -200(s1)            # fix: moved up, to keep shares apart
        lw      s5, 208(s0)
        lw      s11, 20(sp)
        add     s11, s11, s3
        // masking.h:42  return (masked_word){{opaque(word.share[0] ^ value), word.share[1]}};
        not     s9, a0
        // masking.h:54  uint32_t mask = random_word();
        call    random_word
        // masking.h:57  uint32_t crossing = opaque(opaque(left.share[own] & right.share[1 - own]) ^ mask);
        and     a1, s9, s4
        // hash.c:16  state->share[share].lane[index / 2] ^= (uint64_t)word.share[share] << 32 * (index % 2);
        lw      a5, -200(s11)           # fix: moved up, to keep shares apart
        // masking.h:58  product.share[own] = opaque(opaque(left.share[own] & right.share[own]) ^ crossing);
        and     a2, s9, s2
        nop                             # fix: keeps shares apart in the register file
        // masking.h:57  uint32_t crossing = opaque(opaque(left.share[own] & right.share[1 - own]) ^ mask);
        and     a3, s2, s5
        xor     t0, a3, a0              # fix: moved up, to keep shares apart; another register, to keep shares apart
        // hash.c:10  word.share[share] = (uint32_t)(state->share[share].lane[index / 2] >> 32 * (index % 2));
        lw      s2, 4(s1)               # fix: moved up, to keep shares apart
        // hash.c:16  state->share[share].lane[index / 2] ^= (uint64_t)word.share[share] << 32 * (index % 2);
        lw      a3, 0(s11)              # fix: moved up, to keep shares apart
        lw      s1, -196(s1)            # fix: moved up, to keep shares apart
        // masking.h:58  product.share[own] = opaque(opaque(left.share[own] & right.share[own]) ^ crossing);
        and     a4, s4, s5
        // masking.h:58  product.share[own] = opaque(opaque(left.share[own] & right.share[own]) ^ crossing);
        xor     t1, a4, t0              # fix: moved up, to keep shares apart; another register, to keep shares apart
        nop                             # fix: keeps shares apart in the register file
        // masking.h:57  uint32_t crossing = opaque(opaque(left.share[own] & right.share[1 - own]) ^ mask);
        xor     a1, a1, a0
        nop                             # fix: keeps shares apart in the register file
        // masking.h:58  product.share[own] = opaque(opaque(left.share[own] & right.share[own]) ^ crossing);
        xor     a1, a2, a1
        lw      a2, 12(s0)
        // hash.c:16  state->share[share].lane[index / 2] ^= (uint64_t)word.share[share] << 32 * (index % 2);
        xor     a1, a5, a1              # fix: moved up, to keep shares apart
        // masking.h:42  return (masked_word){{opaque(word.share[0] ^ value), word.share[1]}};
        not     s4, a2                  # fix: moved up, to keep shares apart
        nop                             # fix: keeps shares apart in the register file
        li      a0, 0                   # fix: clears a share
        nop                             # fix: keeps shares apart in the register file
        xor     a0, a3, t1              # fix: moved up, to keep shares apart; reads that other register
        nop                             # fix: keeps shares apart in the register file
        lw      zero, -8(sp)            # fix: flushes a share in the data memory
        // hash.c:10  word.share[share] = (uint32_t)(state->share[share].lane[index / 2] >> 32 * (index % 2));
        lw      s0, 212(s0)
        sw      a1, -200(s11)
        sw      zero, -8(sp)            # fix: flushes a share in the data memory
        sw      a0, 0(s11)
        // masking.h:54  uint32_t mask = random_word();
        call    random_word
        // masking.h:57  uint32_t crossing = opaque(opaque(left.share[own] & right.share[1 - own]) ^ mask);
        and     a1, s4, s2
        // hash.c:16  state->share[share].lane[index / 2] ^= (uint64_t)word.share[share] << 32 * (index % 2);
        lw      a4, -196(s11)           # fix: moved up, to keep shares apart
        // masking.h:58  product.share[own] = opaque(opaque(left.share[own] & right.share[own]) ^ crossing);
        and     a2, s4, s1
        // hash.c:25  for (int lane = 0; lane < KECCAK_LANES; lane++) {
        addi    s3, s3, 8               # fix: moved up, to keep shares apart
        // masking.h:57  uint32_t crossing = opaque(opaque(left.share[own] & right.share[1 - own]) ^ mask);
        and     s1, s1, s0
        xor     t0, s1, a0              # fix: moved up, to keep shares apart; another register, to keep shares apart
        addi    s7, s7, 1               # fix: moved up, to keep shares apart
        // masking.h:58  product.share[own] = opaque(opaque(left.share[own] & right.share[own]) ^ crossing);
        and     a3, s2, s0
        xor     t1, a3, t0              # fix: moved up, to keep shares apart; another register, to keep shares apart
        // hash.c:25  for (int lane = 0; lane < KECCAK_LANES; lane++) {
        addi    s8, s8, 1               # fix: moved up, to keep shares apart
        // masking.h:57  uint32_t crossing = opaque(opaque(left.share[own] & right.share[1 - own]) ^ mask);
        xor     a1, a1, a0
        lw      zero, -8(sp)            # fix: flushes a share in the data memory
        // hash.c:16  state->share[share].lane[index / 2] ^= (uint64_t)word.share[share] << 32 * (index % 2);
        lw      a5, 4(s11)
        // masking.h:58  product.share[own] = opaque(opaque(left.share[own] & right.share[own]) ^ crossing);
        xor     a1, a2, a1
        // hash.c:16  state->share[share].lane[index / 2] ^= (uint64_t)word.share[share] << 32 * (index % 2);
        xor     a1, a4, a1
        nop                             # fix: keeps shares apart in the register file
        nop                             # fix: keeps shares apart in the register file
        li      a0, 0                   # fix: clears a share
        nop                             # fix: keeps shares apart in the register file
        xor     a0, a5, t1              # fix: reads that other register
        nop                             # fix: keeps shares apart in the register file
        sw      a0, 4(s11)              # fix: moved up, to keep shares apart
        li      a0, 200                 # fix: moved up, to keep shares apart
        sw      zero, -8(sp)            # fix: flushes a share in the data memory
        sw      a1, -196(s11)
        bne     s3, a0, .LBB0_1.1
        lw      a0, 12(sp)
        // hash.c:32  state->share[0].lane[0] ^= KECCAK_CONSTANTS[round];
        slli    a0, a0, 3
        lui     a1, %hi(KECCAK_CONSTANTS)
        addi    a1, a1, %lo(KECCAK_CONSTANTS)
        lw      a4, 16(sp)
        lw      a2, 0(a4)
        add     a0, a1, a0              # fix: moved up, to keep shares apart
        lw      a1, 4(a0)               # fix: moved up, to keep shares apart
        lw      a3, 4(a4)
        lw      a0, 0(a0)
        xor     a1, a3, a1
        xor     a0, a2, a0
        sw      a0, 0(a4)
        sw      a1, 4(a4)
        // hash.c:33  }
        lw      ra, 476(sp)
        lw      s0, 472(sp)
        lw      s1, 468(sp)
        lw      s3, 460(sp)             # fix: moved up, to keep shares apart
        lw      s2, 464(sp)
        lw      s4, 456(sp)
        lw      s5, 452(sp)
        lw      s6, 448(sp)
        lw      s7, 444(sp)
        lw      s8, 440(sp)
        lw      s9, 436(sp)
        lw      s10, 432(sp)
        lw      s11, 428(sp)
        addi    sp, sp, 480
        ret
.Lfunc_end0.1:
        .size masked_keccak_round, .Lfunc_end0.1-masked_keccak_round
        .section .text.masked_sha3_512,"ax",@progbits
        .globl masked_sha3_512
        .p2align 2
        .type masked_sha3_512,@function
masked_sha3_512:
        // hash.c:61  void masked_sha3_512(masked_seed digest[2], const masked_seed *secret, const uint8_t *text, unsigned length) {
        addi    sp, sp, -448
        sw      ra, 444(sp)
        sw      s0, 440(sp)
        sw      s1, 436(sp)
        sw      s2, 432(sp)
        sw      s3, 428(sp)
        sw      s4, 424(sp)
        sw      s5, 420(sp)
        sw      s6, 416(sp)
        sw      s7, 412(sp)
        sw      s8, 408(sp)
        sw      s9, 404(sp)
        sw      s10, 400(sp)
        mv      s2, a3
        mv      s1, a2
        mv      s3, a1
        mv      s0, a0
        // hash.c:42  *state = (masked_keccak_state){0};
        mv      a0, sp
        li      a2, 400
        mv      s4, sp
        li      a1, 0
        call    memset
        li      s5, 0
        li      s6, 0
        // hash.c:43  for (int index = 0; index < STATE_WORDS; index++)
        addi    s3, s3, 4
        li      s7, 7
        li      s8, 50
        j       .LBB1_3
.LBB1_1.1:
        // masking.h:29  uint32_t mask = random_word();
        call    random_word
        // masking.h:20  __asm__("" : "+r"(value));
        mv      a1, a0
.LBB1_2.1:
        andi    a2, s5, 32
        // hash.c:15  for (int share = 0; share < 2; share++)
        slli    a3, s6, 2
        // hash.c:43  for (int index = 0; index < STATE_WORDS; index++)
        addi    s6, s6, 1
        // hash.c:15  for (int share = 0; share < 2; share++)
        andi    a3, a3, -8
        // hash.c:16  state->share[share].lane[index / 2] ^= (uint64_t)word.share[share] << 32 * (index % 2);
        sll     a0, a0, a2
        addi    a4, a2, -32
        sll     a1, a1, a2
        // hash.c:15  for (int share = 0; share < 2; share++)
        add     a3, s4, a3
        // hash.c:16  state->share[share].lane[index / 2] ^= (uint64_t)word.share[share] << 32 * (index % 2);
        srai    a2, a4, 31
        srli    a4, a4, 31
        and     a5, a2, a0
        addi    a4, a4, -1
        lw      a6, 0(a3)
        lw      a7, 4(a3)
        and     a2, a2, a1
        and     a0, a4, a0
        and     a1, a4, a1
        lw      a4, 200(a3)
        lw      t0, 204(a3)
        // hash.c:43  for (int index = 0; index < STATE_WORDS; index++)
        addi    s3, s3, 8
        // hash.c:16  state->share[share].lane[index / 2] ^= (uint64_t)word.share[share] << 32 * (index % 2);
        xor     a0, a0, a7
        xor     a5, a5, a6
        xor     a1, t0, a1
        xor     a2, a4, a2
        sw      a5, 0(a3)
        sw      a0, 4(a3)
        sw      a2, 200(a3)
        sw      a1, 204(a3)
        // hash.c:43  for (int index = 0; index < STATE_WORDS; index++)
        addi    s5, s5, 32
        beq     s6, s8, .LBB1_5
.LBB1_3:
        // hash.c:44  add_word(state, index, index < SEED_WORDS ? masked_refresh(secret->word[index]) : masked_split(0));
        bltu    s7, s6, .LBB1_1.1
        lw      s9, -4(s3)
        lw      s10, 0(s3)
        // masking.h:29  uint32_t mask = random_word();
        call    random_word
        mv      a1, a0
        // masking.h:30  return (masked_word){{opaque(word.share[0] ^ mask), opaque(word.share[1] ^ mask)}};
        xor     a0, a0, s9
        xor     a1, a1, s10
        // hash.c:44  add_word(state, index, index < SEED_WORDS ? masked_refresh(secret->word[index]) : masked_split(0));
        j       .LBB1_2.1
.LBB1_5:
        // hash.c:49  for (unsigned index = 0; index < length; index++) {
        beqz    s2, .LBB1_10
        add     s2, s1, s2
        li      a1, 32
        mv      s3, sp
        li      s4, 72
        j       .LBB1_8
.LBB1_7:
        addi    s1, s1, 1
        mv      a1, a0
        beq     s1, s2, .LBB1_11
.LBB1_8:
        // hash.c:50  keccak_add_byte(&state->share[0], position++, text[index]);
        addi    a0, a1, 1
        lbu     a2, 0(s1)
        // keccak.h:24  state->lane[position / 8] ^= (uint64_t)byte << 8 * (position % 8);
        slli    a3, a1, 3
        andi    a1, a1, -8
        andi    a4, a3, 56
        add     a1, s3, a1
        addi    a5, a4, -32
        srai    a6, a5, 31
        sll     a3, a2, a3
        sll     a2, a2, a4
        and     a3, a6, a3
        lw      a4, 0(a1)
        lw      a6, 4(a1)
        srli    a5, a5, 31
        addi    a5, a5, -1
        and     a2, a5, a2
        xor     a2, a2, a6
        xor     a3, a3, a4
        sw      a3, 0(a1)
        sw      a2, 4(a1)
        // hash.c:51  if (position == rate) {
        bne     a0, s4, .LBB1_7
        // hash.c:52  permute(state);
        mv      a0, sp
        call    permute
        li      a0, 0
        j       .LBB1_7
.LBB1_10:
        li      a0, 32
.LBB1_11:
        // keccak.h:24  state->lane[position / 8] ^= (uint64_t)byte << 8 * (position % 8);
        slli    a1, a0, 3
        li      a2, 6
        andi    a0, a0, -8
        mv      s1, sp
        andi    a3, a1, 56
        sll     a1, a2, a1
        add     a0, s1, a0
        sll     a2, a2, a3
        addi    a3, a3, -32
        srai    a4, a3, 31
        and     a1, a4, a1
        lw      a4, 0(a0)
        lw      a5, 4(a0)
        srli    a3, a3, 31
        addi    a3, a3, -1
        and     a2, a3, a2
        xor     a1, a1, a4
        xor     a2, a2, a5
        sw      a1, 0(a0)
        sw      a2, 4(a0)
        lw      a0, 68(sp)
        lui     a1, 524288
        xor     a0, a0, a1
        sw      a0, 68(sp)
        // hash.c:58  permute(state);
        mv      a0, sp
        call    permute
        li      a0, 0
        li      a1, 0
        li      a2, 16
        j       .LBB1_14
.LBB1_12:
        lw      a5, 204(a5)
.LBB1_13:
        srl     a4, a5, a4
        // hash.c:66  digest[index / SEED_WORDS].word[index % SEED_WORDS] = word_of(&state, index);
        srli    a5, a1, 3
        andi    a6, a1, 7
        // hash.c:65  for (int index = 0; index < 2 * SEED_WORDS; index++)
        addi    a1, a1, 1
        // hash.c:66  digest[index / SEED_WORDS].word[index % SEED_WORDS] = word_of(&state, index);
        slli    a5, a5, 6
        slli    a6, a6, 3
        add     a5, s0, a5
        add     a5, a5, a6
        sw      a3, 0(a5)
        sw      a4, 4(a5)
        // hash.c:65  for (int index = 0; index < 2 * SEED_WORDS; index++)
        addi    a0, a0, 32
        beq     a1, a2, .LBB1_18
.LBB1_14:
        // hash.c:9  for (int share = 0; share < 2; share++)
        slli    a3, a1, 2
        andi    a4, a0, 32
        andi    a3, a3, -8
        // hash.c:10  word.share[share] = (uint32_t)(state->share[share].lane[index / 2] >> 32 * (index % 2));
        addi    a6, a4, -32
        // hash.c:9  for (int share = 0; share < 2; share++)
        add     a5, s1, a3
        // hash.c:10  word.share[share] = (uint32_t)(state->share[share].lane[index / 2] >> 32 * (index % 2));
        bltz    a6, .LBB1_16
        lw      a3, 4(a5)
        srl     a3, a3, a4
        bgez    a6, .LBB1_12
        j       .LBB1_17
.LBB1_16:
        lw      a3, 0(a5)
        srl     a3, a3, a4
        bgez    a6, .LBB1_12
.LBB1_17:
        lw      a5, 200(a5)
        j       .LBB1_13
.LBB1_18:
        // hash.c:67  }
        lw      ra, 444(sp)
        lw      s0, 440(sp)
        lw      s1, 436(sp)
        lw      s2, 432(sp)
        lw      s3, 428(sp)
        lw      s4, 424(sp)
        lw      s5, 420(sp)
        lw      s6, 416(sp)
        lw      s7, 412(sp)
        lw      s8, 408(sp)
        lw      s9, 404(sp)
        lw      s10, 400(sp)
        addi    sp, sp, 448
        ret
.Lfunc_end1.1:
        .size masked_sha3_512, .Lfunc_end1.1-masked_sha3_512
        .section .text.masked_shake256,"ax",@progbits
        .globl masked_shake256
        .p2align 2
        .type masked_shake256,@function
masked_shake256:
        // hash.c:70  masked_word *output, unsigned words, const masked_seed *secret, const uint8_t *text, unsigned length) {
        addi    sp, sp, -464
        sw      ra, 460(sp)
        sw      s0, 456(sp)
        sw      s1, 452(sp)
        sw      s2, 448(sp)
        sw      s3, 444(sp)
        sw      s4, 440(sp)
        sw      s5, 436(sp)
        sw      s6, 432(sp)
        sw      s7, 428(sp)
        sw      s8, 424(sp)
        sw      s9, 420(sp)
        sw      s10, 416(sp)
        sw      s11, 412(sp)
        mv      s3, a4
        mv      s2, a3
        mv      s4, a2
        mv      s0, a1
        mv      s1, a0
        // hash.c:42  *state = (masked_keccak_state){0};
        addi    a0, sp, 8
        li      a2, 400
        addi    s5, sp, 8
        li      a1, 0
        call    memset
        li      s6, 0
        li      s7, 0
        // hash.c:43  for (int index = 0; index < STATE_WORDS; index++)
        addi    s4, s4, 4
        li      s8, 7
        li      s9, 50
        j       .LBB2_3
.LBB2_1:
        // masking.h:29  uint32_t mask = random_word();
        call    random_word
        // masking.h:20  __asm__("" : "+r"(value));
        mv      a1, a0
.LBB2_2:
        andi    a2, s6, 32
        // hash.c:15  for (int share = 0; share < 2; share++)
        slli    a3, s7, 2
        // hash.c:43  for (int index = 0; index < STATE_WORDS; index++)
        addi    s7, s7, 1
        // hash.c:15  for (int share = 0; share < 2; share++)
        andi    a3, a3, -8
        // hash.c:16  state->share[share].lane[index / 2] ^= (uint64_t)word.share[share] << 32 * (index % 2);
        sll     a0, a0, a2
        addi    a4, a2, -32
        sll     a1, a1, a2
        // hash.c:15  for (int share = 0; share < 2; share++)
        add     a3, s5, a3
        // hash.c:16  state->share[share].lane[index / 2] ^= (uint64_t)word.share[share] << 32 * (index % 2);
        srai    a2, a4, 31
        srli    a4, a4, 31
        and     a5, a2, a0
        addi    a4, a4, -1
        lw      a6, 0(a3)
        lw      a7, 4(a3)
        and     a2, a2, a1
        and     a0, a4, a0
        and     a1, a4, a1
        lw      a4, 200(a3)
        lw      t0, 204(a3)
        // hash.c:43  for (int index = 0; index < STATE_WORDS; index++)
        addi    s4, s4, 8
        // hash.c:16  state->share[share].lane[index / 2] ^= (uint64_t)word.share[share] << 32 * (index % 2);
        xor     a0, a0, a7
        xor     a5, a5, a6
        xor     a1, t0, a1
        xor     a2, a4, a2
        sw      a5, 0(a3)
        sw      a0, 4(a3)
        sw      a2, 200(a3)
        sw      a1, 204(a3)
        // hash.c:43  for (int index = 0; index < STATE_WORDS; index++)
        addi    s6, s6, 32
        beq     s7, s9, .LBB2_5
.LBB2_3:
        // hash.c:44  add_word(state, index, index < SEED_WORDS ? masked_refresh(secret->word[index]) : masked_split(0));
        bltu    s8, s7, .LBB2_1
        lw      s10, -4(s4)
        lw      s11, 0(s4)
        // masking.h:29  uint32_t mask = random_word();
        call    random_word
        mv      a1, a0
        // masking.h:30  return (masked_word){{opaque(word.share[0] ^ mask), opaque(word.share[1] ^ mask)}};
        xor     a0, a0, s10
        xor     a1, a1, s11
        // hash.c:44  add_word(state, index, index < SEED_WORDS ? masked_refresh(secret->word[index]) : masked_split(0));
        j       .LBB2_2
.LBB2_5:
        // hash.c:49  for (unsigned index = 0; index < length; index++) {
        beqz    s3, .LBB2_10
        add     s3, s2, s3
        li      a1, 32
        addi    s4, sp, 8
        li      s5, 136
        j       .LBB2_8
.LBB2_7:
        addi    s2, s2, 1
        mv      a1, a0
        beq     s2, s3, .LBB2_11
.LBB2_8:
        // hash.c:50  keccak_add_byte(&state->share[0], position++, text[index]);
        addi    a0, a1, 1
        lbu     a2, 0(s2)
        // keccak.h:24  state->lane[position / 8] ^= (uint64_t)byte << 8 * (position % 8);
        slli    a3, a1, 3
        andi    a1, a1, -8
        andi    a4, a3, 56
        add     a1, s4, a1
        addi    a5, a4, -32
        srai    a6, a5, 31
        sll     a3, a2, a3
        sll     a2, a2, a4
        and     a3, a6, a3
        lw      a4, 0(a1)
        lw      a6, 4(a1)
        srli    a5, a5, 31
        addi    a5, a5, -1
        and     a2, a5, a2
        xor     a2, a2, a6
        xor     a3, a3, a4
        sw      a3, 0(a1)
        sw      a2, 4(a1)
        // hash.c:51  if (position == rate) {
        bne     a0, s5, .LBB2_7
        // hash.c:52  permute(state);
        addi    a0, sp, 8
        call    permute
        li      a0, 0
        j       .LBB2_7
.LBB2_10:
        li      a0, 32
.LBB2_11:
        // keccak.h:24  state->lane[position / 8] ^= (uint64_t)byte << 8 * (position % 8);
        slli    a1, a0, 3
        li      a2, 31
        andi    a0, a0, -8
        addi    s2, sp, 8
        andi    a3, a1, 56
        sll     a1, a2, a1
        add     a0, s2, a0
        sll     a2, a2, a3
        addi    a3, a3, -32
        srai    a4, a3, 31
        and     a1, a4, a1
        lw      a4, 0(a0)
        lw      a5, 4(a0)
        srli    a3, a3, 31
        addi    a3, a3, -1
        and     a2, a3, a2
        xor     a1, a1, a4
        xor     a2, a2, a5
        sw      a1, 0(a0)
        sw      a2, 4(a0)
        lw      a0, 140(sp)
        lui     a1, 524288
        xor     a0, a0, a1
        sw      a0, 140(sp)
        // hash.c:58  permute(state);
        addi    a0, sp, 8
        call    permute
        // hash.c:74  for (unsigned index = 0; index < words; index++)
        beqz    s0, .LBB2_19
        li      a0, 0
        li      a1, 0
        addi    s1, s1, 4
        j       .LBB2_15
.LBB2_13:
        srl     a2, a7, a2
.LBB2_14:
        // hash.c:75  output[index] = word_of(&state, (int)index);
        sw      a5, -4(s1)
        sw      a2, 0(s1)
        // hash.c:74  for (unsigned index = 0; index < words; index++)
        addi    a1, a1, 1
        addi    a0, a0, 32
        addi    s1, s1, 8
        beq     s0, a1, .LBB2_19
.LBB2_15:
        srli    a2, a1, 31
        add     a2, a1, a2
        srai    a2, a2, 1
        // hash.c:9  for (int share = 0; share < 2; share++)
        slli    a3, a2, 3
        add     a3, s2, a3
        slli    a2, a2, 6
        // hash.c:10  word.share[share] = (uint32_t)(state->share[share].lane[index / 2] >> 32 * (index % 2));
        lw      a5, 4(a3)
        sub     a2, a0, a2
        addi    a6, a2, -32
        not     a4, a2
        bltz    a6, .LBB2_17
        srl     a5, a5, a2
        lw      a7, 204(a3)
        bgez    a6, .LBB2_13
        j       .LBB2_18
.LBB2_17:
        lw      a7, 0(a3)
        slli    a5, a5, 1
        srl     a7, a7, a2
        sll     a5, a5, a4
        or      a5, a7, a5
        lw      a7, 204(a3)
        bgez    a6, .LBB2_13
.LBB2_18:
        lw      a3, 200(a3)
        slli    a7, a7, 1
        srl     a2, a3, a2
        sll     a3, a7, a4
        or      a2, a2, a3
        j       .LBB2_14
.LBB2_19:
        // hash.c:76  }
        lw      ra, 460(sp)
        lw      s0, 456(sp)
        lw      s1, 452(sp)
        lw      s2, 448(sp)
        lw      s3, 444(sp)
        lw      s4, 440(sp)
        lw      s5, 436(sp)
        lw      s6, 432(sp)
        lw      s7, 428(sp)
        lw      s8, 424(sp)
        lw      s9, 420(sp)
        lw      s10, 416(sp)
        lw      s11, 412(sp)
        addi    sp, sp, 464
        ret
.Lfunc_end2:
        .size masked_shake256, .Lfunc_end2-masked_shake256
        .section .text.permute,"ax",@progbits
        .p2align 2
        .type permute,@function
permute:
        // hash.c:35  static void permute(masked_keccak_state *state) {
        addi    sp, sp, -16
        sw      ra, 12(sp)
        sw      s0, 8(sp)
        mv      s0, a0
        // hash.c:37  masked_keccak_round(state, round);
        li      a1, 0
        call    masked_keccak_round
        li      a1, 1
        mv      a0, s0
        call    masked_keccak_round
        li      a1, 2
        mv      a0, s0
        call    masked_keccak_round
        li      a1, 3
        mv      a0, s0
        call    masked_keccak_round
        li      a1, 4
        mv      a0, s0
        call    masked_keccak_round
        li      a1, 5
        mv      a0, s0
        call    masked_keccak_round
        li      a1, 6
        mv      a0, s0
        call    masked_keccak_round
        li      a1, 7
        mv      a0, s0
        call    masked_keccak_round
        li      a1, 8
        mv      a0, s0
        call    masked_keccak_round
        li      a1, 9
        mv      a0, s0
        call    masked_keccak_round
        li      a1, 10
        mv      a0, s0
        call    masked_keccak_round
        li      a1, 11
        mv      a0, s0
        call    masked_keccak_round
        li      a1, 12
        mv      a0, s0
        call    masked_keccak_round
        li      a1, 13
        mv      a0, s0
        call    masked_keccak_round
        li      a1, 14
        mv      a0, s0
        call    masked_keccak_round
        li      a1, 15
        mv      a0, s0
        call    masked_keccak_round
        li      a1, 16
        mv      a0, s0
        call    masked_keccak_round
        li      a1, 17
        mv      a0, s0
        call    masked_keccak_round
        li      a1, 18
        mv      a0, s0
        call    masked_keccak_round
        li      a1, 19
        mv      a0, s0
        call    masked_keccak_round
        li      a1, 20
        mv      a0, s0
        call    masked_keccak_round
        li      a1, 21
        mv      a0, s0
        call    masked_keccak_round
        li      a1, 22
        mv      a0, s0
        call    masked_keccak_round
        li      a1, 23
        mv      a0, s0
        lw      ra, 12(sp)
        lw      s0, 8(sp)
        addi    sp, sp, 16
        tail    masked_keccak_round
.Lfunc_end3:
        .size permute, .Lfunc_end3-permute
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
.LBB0_1.2:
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
        bne     a0, a2, .LBB0_1.2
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
.Lfunc_end0.2:
        .size keccak_mix, .Lfunc_end0.2-keccak_mix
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
.LBB1_1.2:
        // keccak.c:36  keccak_mix(&mixed, state);
        addi    a0, sp, 8
        mv      a1, s0
        call    keccak_mix
        li      a3, 0
        mv      a0, s0
        addi    a1, sp, 8
.LBB1_2.2:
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
        bne     a2, s4, .LBB1_2.2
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
        bne     s1, s6, .LBB1_1.2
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
.Lfunc_end1.2:
        .size keccak_permute, .Lfunc_end1.2-keccak_permute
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
.Ltmp0.3:
        lw      t0, 0(a1)
        addi    a1, a1, 4
        sw      t0, 0(t1)
        addi    t1, t1, 4
        li      t0, 0
        bne     t1, a2, .Ltmp0.3
        ret
.Lbytes:
.Ltmp1.3:
        lbu     t0, 0(a1)
        addi    a1, a1, 1
        sb      t0, 0(t1)
        addi    t1, t1, 1
        li      t0, 0
        bne     t1, a2, .Ltmp1.3
        ret
.Ltmp2.3:
        .size memcpy, .Ltmp2.3-memcpy
        .type memset,@function
memset:
        beqz    a2, .Ldone
        mv      t1, a0
        add     a2, a2, a0
.Ltmp3.3:
        sb      a1, 0(t1)
        addi    t1, t1, 1
        bne     t1, a2, .Ltmp3.3
.Ldone:
        ret
.Ltmp4.3:
        .size memset, .Ltmp4.3-memset
