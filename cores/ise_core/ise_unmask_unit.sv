// Recombines a sharing. Its operand registers are zero for every other instruction.
module ise_unmask_unit import ise_pkg::*; (
  input  logic  boolean_i,
  input  logic  arithmetic_i,
  input  pair_t x_i,
  output word_t result_o
);

  pair_t boolean_x, arithmetic_x;

  assign boolean_x    = x_i & {64{boolean_i}};
  assign arithmetic_x = x_i & {64{arithmetic_i}};
  assign result_o     = (boolean_x[0] ^ boolean_x[1]) | (arithmetic_x[0] - arithmetic_x[1]);

endmodule
