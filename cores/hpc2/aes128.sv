// Masked AES-128 with 20 S-boxes, and a round in 7 cycles.
//
// Phase 0 feeds them, and in the first round that is the cycle of start_i. Phase 6 takes their results.
module aes128 import aes_pkg::*; #(
  parameter int Shares = 2
) (
  input  logic                               clk,
  input  logic                               rst_n,
  input  logic                               start_i,
  input  block_t [Shares-1:0]                key_i,
  input  block_t                             text_i,
  input  logic [20*17*Shares*(Shares-1)-1:0] rnd_i,
  output logic                               done_o,
  output block_t [Shares-1:0]                cipher_o
);

  logic                         load, is_last;
  logic                         feeds, takes;
  logic [5:1]                   unused_phases;
  logic [7:0]                   round;
  logic [Shares-1:0][19:0][7:0] fed, substituted;

  assign is_last = round == LastRound;

  aes_sequencer #(.Phases(7), .FirstPhase(1), .FirstRound(8'h01)) u_sequencer (
    .clk, .rst_n, .start_i, .finish_i(takes && is_last), .load_o(load), .phase_o({takes, unused_phases, feeds}), .round_o(round), .done_o
  );
  aes_sboxes #(.Shares(Shares), .Bytes(20)) u_sboxes (.clk, .x_i(fed), .rnd_i, .y_o(substituted));

  for (genvar s = 0; s < Shares; s++) begin : g_share
    block_t state_q, key_q, whitened, shifted, mixed, key_d;

    assign whitened = s == 0 ? key_i[s] ^ text_i : key_i[s];
    assign fed[s]   = {key_i[s][12], key_i[s][15:13], whitened} & {160{load}}
                    | {key_q[12], key_q[15:13], state_q} & {160{feeds}};

    assign shifted = shift_rows(substituted[s][15:0]);
    assign key_d   = next_key(key_q, substituted[s][19:16] ^ (s == 0 ? 32'(round) : '0));

    for (genvar c = 0; c < 4; c++) begin : g_column
      assign mixed[4*c+:4] = mix_column(shifted[4*c+:4]);
    end

    always_ff @(posedge clk) begin
      if (load) begin
        key_q <= key_i[s];
      end else if (takes) begin
        key_q   <= key_d;
        state_q <= (is_last ? shifted : mixed) ^ key_d;
      end
    end

    assign cipher_o[s] = state_q & {128{done_o}};
  end

endmodule
