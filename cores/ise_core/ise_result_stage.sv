// The end of the execute or the memory stage: a word joins the lane of its destination, and both
// lanes are registered.
module ise_result_stage import ise_pkg::*; (
  input  logic       clk_i,
  input  logic       flush_i,
  input  pair_t      lanes_i,
  input  word_t      word_i,
  input  logic [1:0] word_to_i,
  output pair_t      forward_o,
  output pair_t      lanes_o  // in the next cycle
);

  pair_t lanes_q;

  for (genvar bank = 0; bank < 2; bank++) begin : g_bank
    assign forward_o[bank] = lanes_i[bank] | (bank_order(bank == 1, word_i) & {32{word_to_i[bank]}});
  end

  always_ff @(posedge clk_i) lanes_q <= forward_o & {64{!flush_i}};
  assign lanes_o = lanes_q;

endmodule
