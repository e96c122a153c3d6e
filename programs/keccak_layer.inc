// One S-box layer, from the IN and MASK registers of keccak.inc to its OUT registers.
//
// Taken in the order 0, 2, 4, 1, 3, neighbouring steps never hold both shares of a bit, so no nop is needed.

        cross   OUT0_0, IN1_0, IN2_1, MASK0
        cross   OUT2_0, IN3_0, IN4_1, MASK2
        cross   OUT4_0, IN0_0, IN1_1, MASK4
        cross   OUT1_0, IN2_0, IN3_1, MASK1
        cross   OUT3_0, IN4_0, IN0_1, MASK3

        cross   OUT0_1, IN1_1, IN2_0, MASK0
        cross   OUT2_1, IN3_1, IN4_0, MASK2
        cross   OUT4_1, IN0_1, IN1_0, MASK4
        cross   OUT1_1, IN2_1, IN3_0, MASK1
        cross   OUT3_1, IN4_1, IN0_0, MASK3

        inner   OUT0_0, IN0_0, IN1_0, IN2_0, TEMP_0
        inner   OUT2_0, IN2_0, IN3_0, IN4_0, TEMP_0
        inner   OUT4_0, IN4_0, IN0_0, IN1_0, TEMP_0
        inner   OUT1_0, IN1_0, IN2_0, IN3_0, TEMP_0
        inner   OUT3_0, IN3_0, IN4_0, IN0_0, TEMP_0

        inner   OUT0_1, IN0_1, IN1_1, IN2_1, TEMP_1
        inner   OUT2_1, IN2_1, IN3_1, IN4_1, TEMP_1
        inner   OUT4_1, IN4_1, IN0_1, IN1_1, TEMP_1
        inner   OUT1_1, IN1_1, IN2_1, IN3_1, TEMP_1
        inner   OUT3_1, IN3_1, IN4_1, IN0_1, TEMP_1
