// One S-box layer, from the IN and MASK registers of ../keccak.inc to its OUT registers, a bit at a time.
//
// A bit ends in domain 1, and the next one starts with a product that agrees with that. So only the four
// steps within a bit need padding between them.

.macro chi_bit out0, out1, a0, a1, b0, b1, c0, c1, mask
        cross   \out1, \b1, \c0, \mask
        separate BEHIND_MASKING
        cross   \out0, \b0, \c1, \mask
        separate BEHIND_MASKING
        inner   \out0, \a0, \b0, \c0, TEMP_0
        separate BEHIND_MASKING
        inner   \out1, \a1, \b1, \c1, TEMP_1
.endm

        chi_bit OUT0_0, OUT0_1,  IN0_0, IN0_1,  IN1_0, IN1_1,  IN2_0, IN2_1,  MASK0
        chi_bit OUT1_0, OUT1_1,  IN1_0, IN1_1,  IN2_0, IN2_1,  IN3_0, IN3_1,  MASK1
        chi_bit OUT2_0, OUT2_1,  IN2_0, IN2_1,  IN3_0, IN3_1,  IN4_0, IN4_1,  MASK2
        chi_bit OUT3_0, OUT3_1,  IN3_0, IN3_1,  IN4_0, IN4_1,  IN0_0, IN0_1,  MASK3
        chi_bit OUT4_0, OUT4_1,  IN4_0, IN4_1,  IN0_0, IN0_1,  IN1_0, IN1_1,  MASK4
