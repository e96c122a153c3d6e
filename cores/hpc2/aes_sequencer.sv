// Counts the cycles of a round in one-hot form, and the rounds by their constants.
//
// A select that is an OR of phases is steady while it is off, and so stops glitches.
module aes_sequencer import aes_pkg::*; #(
  parameter int         Phases     = 7,
  parameter int         FirstPhase = 1,
  parameter logic [7:0] FirstRound = 8'h01
) (
  input  logic              clk,
  input  logic              rst_n,
  input  logic              start_i,   // ignored while busy
  input  logic              finish_i,
  output logic              load_o,
  output logic [Phases-1:0] phase_o,
  output logic [7:0]        round_o,
  output logic              done_o
);

  logic busy_q;

  assign load_o = start_i && !busy_q;

  always_ff @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      {busy_q, done_o, phase_o, round_o} <= '0;
    end else if (load_o) begin
      {busy_q, done_o} <= 2'b10;
      phase_o          <= Phases'(1) << FirstPhase;
      round_o          <= FirstRound;
    end else if (finish_i) begin
      {busy_q, done_o} <= 2'b01;
      phase_o          <= '0;
    end else begin
      phase_o <= {phase_o[Phases-2:0], phase_o[Phases-1]};
      if (phase_o[Phases-1]) round_o <= times_x(round_o);
    end
  end

endmodule
