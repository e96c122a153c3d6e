// Masked AES-128 with one S-box, and a round in 27 cycles. State and key are shift registers of bytes.
//
// | Phase    | State                                   | Key                                           |
// |----------|-----------------------------------------|-----------------------------------------------|
// | 0 to 15  | a byte gets its key, and enters the box | a byte leaves, and that of the next key joins |
// | 16 to 21 | the last results leave the box          |                                               |
// | 22       | ShiftRows                               | from 21 to 24, its last word enters the box   |
// | 23 to 26 | MixColumns                              |                                               |
//
// A run starts in phase 21 of a round 0, and ends with phase 15 of a round 11 that only adds the key.
module aes8 import aes_pkg::*; #(
  parameter int Shares = 2
) (
  input  logic                            clk,
  input  logic                            rst_n,
  input  logic                            start_i,
  input  block_t [Shares-1:0]             key_i,
  input  block_t                          text_i,
  input  logic [17*Shares*(Shares-1)-1:0] rnd_i,
  output logic                            done_o,
  output block_t [Shares-1:0]             cipher_o
);

  localparam logic [7:0] RoundZero = 8'h8d, RoundEleven = 8'h6c;

  logic                   load, is_first, is_last, is_over, streams, shifts, mixes;
  logic [26:0]            phase;
  logic [7:0]             round;
  logic [Shares-1:0][7:0] fed, substituted;

  assign is_first = round == RoundZero;
  assign is_last  = round == LastRound;
  assign is_over  = round == RoundEleven;
  assign streams  = phase[15:0] != '0;
  assign shifts   = streams || phase[21:16] != '0 && !is_first;
  assign mixes    = phase[26:23] != '0 && !is_first && !is_last;

  aes_sequencer #(.Phases(27), .FirstPhase(21), .FirstRound(RoundZero)) u_sequencer (
    .clk, .rst_n, .start_i, .finish_i(phase[15] && is_over), .load_o(load), .phase_o(phase), .round_o(round), .done_o
  );
  aes_sboxes #(.Shares(Shares), .Bytes(1)) u_sboxes (.clk, .x_i(fed), .rnd_i, .y_o(substituted));

  for (genvar s = 0; s < Shares; s++) begin : g_share
    block_t     state_q, key_q;
    logic [7:0] keyed, key_byte, key_change;

    always_comb begin
      key_byte = '0;
      for (int i = 0; i < 4; i++) key_byte |= key_q[12+(i+1)%4] & {8{phase[21+i] && !is_last}};
    end

    assign keyed      = state_q[0] ^ key_q[0];
    assign fed[s]     = keyed & {8{streams && !is_over}} | key_byte;
    assign key_change = (phase[3:0] != '0 ? substituted[s] : key_q[12]) ^ (s == 0 ? round & {8{phase[0]}} : '0);

    always_ff @(posedge clk) begin
      if (load) key_q <= key_i[s];
      else if (streams) key_q <= {key_q[0] ^ key_change, key_q[15:1]};

      if (load) state_q <= s == 0 ? text_i : '0;
      else if (phase[22] && !is_first) state_q <= shift_rows(state_q);
      else if (mixes) state_q <= {mix_column(state_q[3:0]), state_q[15:4]};
      else if (shifts) state_q <= {is_over ? keyed : substituted[s], state_q[15:1]};
    end

    assign cipher_o[s] = state_q & {128{done_o}};
  end

endmodule
