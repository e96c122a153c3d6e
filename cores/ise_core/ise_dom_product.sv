// The product of two independent sharings (DOM-indep): bit by bit, or with Field byte by byte in
// GF(2^8). The cross terms are masked and pass a register at the falling edge.
module ise_dom_product import ise_pkg::*; #(
  parameter bit Field = 1'b0
) (
  input  logic  clk_i,
  input  pair_t x_i,
  input  pair_t y_i,
  input  word_t mask_i,
  output pair_t result_o
);

  function automatic word_t times(word_t a, word_t b);
    return Field ? field_product(a, b) : a & b;
  endfunction

  for (genvar s = 0; s < 2; s++) begin : g_share
    word_t cross_q;

    always_ff @(negedge clk_i) cross_q <= times(x_i[s], y_i[1-s]) ^ mask_i;

    assign result_o[s] = times(x_i[s], y_i[s]) ^ cross_q;
  end

endmodule
