// The AND of two sharings that may depend on each other (DOM-dep). Without `enable_i`, its
// registers and its result are zero from the falling edge on.
//
// The term that takes the blinding word out again must pass a register. Without Repaired it does
// not, and the result's gate sees y[s], y[1-s] ^ blind and blind: all of y.
module ise_masked_and import ise_pkg::*; #(
  parameter bit Repaired = 1'b1
) (
  input  logic  clk_i,
  input  logic  enable_i,
  input  pair_t x_i,
  input  pair_t y_i,
  input  pair_t random_i,
  output pair_t result_o
);

  pair_t x, y;
  word_t blind, mask;

  assign x             = x_i & {64{enable_i}};
  assign y             = y_i & {64{enable_i}};
  assign {mask, blind} = random_i & {64{enable_i}};

  for (genvar s = 0; s < 2; s++) begin : g_share
    word_t blinded_q, correction;

    always_ff @(negedge clk_i) blinded_q <= y[1-s] ^ blind;

    if (Repaired) begin : g_repaired
      always_ff @(negedge clk_i) correction <= (x[s] & blind) ^ mask;
    end else begin : g_unrepaired
      assign correction = (x[s] & blind) ^ mask;
    end

    assign result_o[s] = (x[s] & (y[s] ^ blinded_q)) ^ correction;
  end

endmodule
