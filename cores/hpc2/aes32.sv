// Masked AES-128 with 4 S-boxes, and a round in 10 cycles.
//
// | Phase  | Into the S-boxes          | Out of them                             |
// |--------|---------------------------|-----------------------------------------|
// | 0 to 3 | a diagonal of the state   |                                         |
// | 4, 5   | a bubble                  | in 5, the word for the round's key      |
// | 6 to 9 | in 9, the key's last word | a column, to be mixed and given its key |
//
// A run starts in phase 9 of a round 0.
module aes32 import aes_pkg::*; #(
  parameter int Shares = 2
) (
  input  logic                              clk,
  input  logic                              rst_n,
  input  logic                              start_i,
  input  block_t [Shares-1:0]               key_i,
  input  block_t                            text_i,
  input  logic [4*17*Shares*(Shares-1)-1:0] rnd_i,
  output logic                              done_o,
  output block_t [Shares-1:0]               cipher_o
);

  localparam logic [7:0] RoundZero = 8'h8d;

  logic                 load, is_last;
  logic [9:0]           phase;
  logic [7:0]           round;
  logic [3:0]           write;
  column_t [Shares-1:0] fed, substituted;

  assign is_last = round == LastRound;
  assign write   = {phase[9] && round != RoundZero, phase[8:6]};

  aes_sequencer #(.Phases(10), .FirstPhase(9), .FirstRound(RoundZero)) u_sequencer (
    .clk, .rst_n, .start_i, .finish_i(phase[9] && is_last), .load_o(load), .phase_o(phase), .round_o(round), .done_o
  );
  aes_sboxes #(.Shares(Shares), .Bytes(4)) u_sboxes (.clk, .x_i(fed), .rnd_i, .y_o(substituted));

  for (genvar s = 0; s < Shares; s++) begin : g_share
    block_t  state_q, key_q, shifted;
    column_t chosen, key_column, column_d;

    assign shifted = shift_rows(state_q);

    always_comb begin
      chosen     = {key_q[12], key_q[15:13]} & {32{phase[9] && !is_last}};
      key_column = '0;
      for (int c = 0; c < 4; c++) begin
        chosen     |= shifted[4*c+:4] & {32{phase[c]}};
        key_column |= key_q[4*c+:4] & {32{phase[6+c]}};
      end
    end

    assign fed[s]   = chosen;
    assign column_d = (is_last ? substituted[s] : mix_column(substituted[s])) ^ key_column;

    always_ff @(posedge clk) begin
      if (load) begin
        key_q   <= key_i[s];
        state_q <= s == 0 ? key_i[s] ^ text_i : key_i[s];
      end else begin
        if (phase[5]) key_q <= next_key(key_q, substituted[s] ^ (s == 0 ? 32'(round) : '0));
        for (int c = 0; c < 4; c++) if (write[c]) state_q[4*c+:4] <= column_d;
      end
    end

    assign cipher_o[s] = state_q & {128{done_o}};
  end

endmodule
