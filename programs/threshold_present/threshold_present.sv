// PRESENT-80 (Bogdanov and others, "PRESENT: An Ultra-Lightweight Block Cipher") as a threshold implementation:
// three shares of the state and of the key, and no fresh masks.
//
// A round takes two cycles, one for each half of the S-box. The registers between the halves stop glitches. The
// state and the key move from one set of registers to the other, and leave zeros behind. So no register or
// multiplexer passes straight from one sharing to another, and a transition shows nothing more than a glitch.
//
// Raise `start` for one cycle, with the plaintext and the key. 2 * ROUNDS + 1 cycles later, `done` is high for one
// cycle, with the ciphertext. A start before the end of that cycle is ignored.
//
// --param ROUNDS=N      N rounds in place of 31, followed by the last key addition
// -D BREAK_LAST_ROUND   adds a debug port that unmasks a nibble in the last round. The ciphertext stays right.
module threshold_present #(
  parameter ROUNDS = 31
) (
  input  logic        clk,
  input  logic        rst_n,
  input  logic        start,
  input  logic [63:0] plaintext0, plaintext1, plaintext2,
  input  logic [79:0] key0, key1, key2,
`ifdef BREAK_LAST_ROUND
  output logic [3:0]  debug_nibble,
`endif
  output logic        done,
  output logic [63:0] ciphertext0, ciphertext1, ciphertext2
);

  localparam COUNTER_BITS = ROUNDS < 32 ? 5 : $clog2(ROUNDS + 1);

  // ---- Control. Each select of the data path comes from a flop, or is blocked by one, so it cannot glitch.

  logic                    busy_q, first_half_q, second_half_q;
  logic [COUNTER_BITS-1:0] round_q;
  logic                    load, last_round;

  assign load       = start & ~busy_q;
  assign last_round = round_q == COUNTER_BITS'(ROUNDS);

  always_ff @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      busy_q        <= 1'b0;
      first_half_q  <= 1'b0;
      second_half_q <= 1'b0;
      done          <= 1'b0;
      round_q       <= '0;
    end else begin
      busy_q        <= load | (busy_q & ~done);
      first_half_q  <= load | (second_half_q & ~last_round);
      second_half_q <= first_half_q;
      done          <= second_half_q & last_round;
      if (load) round_q <= 1;
      else if (second_half_q) round_q <= round_q + 1'b1;
    end
  end

  // ---- Data path. The first index of each array is the share.

  logic [2:0][63:0] plaintext, ciphertext, keyed, halfway, substituted, permuted;
  logic [2:0][79:0] key, key_rotated, key_halfway, key_substituted, key_next;
  logic [2:0][63:0] state_q, halfway_q;
  logic [2:0][79:0] key_q, key_halfway_q;

  assign plaintext = {plaintext2, plaintext1, plaintext0};
  assign key       = {key2, key1, key0};
  assign {ciphertext2, ciphertext1, ciphertext0} = ciphertext;

  for (genvar share = 0; share < 3; share++) begin : linear
    assign keyed[share]      = state_q[share] ^ key_q[share][79:16];
    assign ciphertext[share] = done ? keyed[share] : '0;

    for (genvar position = 0; position < 64; position++) begin : permutation
      assign permuted[share][16 * (position % 4) + position / 4] = substituted[share][position];
    end

    // The key turns left by 61 bits, its top nibble takes the S-box, and share 0 takes the round's number.
    assign key_rotated[share]           = {key_q[share][18:0], key_q[share][79:19]};
    assign key_halfway[share][75:0]     = key_rotated[share][75:0];
    assign key_substituted[share][75:0] = key_halfway_q[share][75:0];
    if (share == 0) begin : numbered
      assign key_next[share] = key_substituted[share] ^ {60'd0, round_q[4:0], 15'd0};
    end else begin : unnumbered
      assign key_next[share] = key_substituted[share];
    end
  end

  for (genvar low = 0; low < 64; low = low + 4) begin : sbox
    present_half_sbox #(.SECOND(0)) first (
      .x0(keyed[0][low+:4]),   .x1(keyed[1][low+:4]),   .x2(keyed[2][low+:4]),
      .y0(halfway[0][low+:4]), .y1(halfway[1][low+:4]), .y2(halfway[2][low+:4])
    );
    present_half_sbox #(.SECOND(1)) second (
      .x0(halfway_q[0][low+:4]),   .x1(halfway_q[1][low+:4]),   .x2(halfway_q[2][low+:4]),
      .y0(substituted[0][low+:4]), .y1(substituted[1][low+:4]), .y2(substituted[2][low+:4])
    );
  end

  present_half_sbox #(.SECOND(0)) key_first (
    .x0(key_rotated[0][79:76]), .x1(key_rotated[1][79:76]), .x2(key_rotated[2][79:76]),
    .y0(key_halfway[0][79:76]), .y1(key_halfway[1][79:76]), .y2(key_halfway[2][79:76])
  );
  present_half_sbox #(.SECOND(1)) key_second (
    .x0(key_halfway_q[0][79:76]),   .x1(key_halfway_q[1][79:76]),   .x2(key_halfway_q[2][79:76]),
    .y0(key_substituted[0][79:76]), .y1(key_substituted[1][79:76]), .y2(key_substituted[2][79:76])
  );

  always_ff @(posedge clk) begin
    halfway_q     <= first_half_q ? halfway : '0;
    key_halfway_q <= first_half_q ? key_halfway : '0;
    if (load) begin
      state_q <= plaintext;
      key_q   <= key;
    end else begin
      state_q <= second_half_q ? permuted : '0;
      key_q   <= second_half_q ? key_next : '0;
    end
  end

`ifdef BREAK_LAST_ROUND
  logic            debug_q;
  logic [2:0][3:0] debug_shares;

  always_ff @(posedge clk) debug_q <= first_half_q & last_round;

  for (genvar share = 0; share < 3; share++) begin : debug
    assign debug_shares[share] = debug_q ? halfway_q[share][3:0] : '0;
  end
  assign debug_nibble = debug_shares[0] ^ debug_shares[1] ^ debug_shares[2];
`endif

endmodule
