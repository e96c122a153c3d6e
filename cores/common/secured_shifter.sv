// Shifts to the left and to the right.
module secured_shifter (
  input  logic        left_i,
  input  logic        right_i,
  input  logic        arithmetic_i,
  input  logic [31:0] a_i,
  input  logic [4:0]  b_i,
  input  logic [4:0]  immediate_i,
  output logic [31:0] result_o
);

  logic [4:0]  amount;
  logic [31:0] operand, shifted, reversed_a, reversed_shifted;
  logic        fill, unused_fill;

  assign reversed_a       = {<<{a_i}};
  assign reversed_shifted = {<<{shifted}};

  assign amount  = b_i | (immediate_i & {5{left_i || right_i}});
  assign operand = left_i ? reversed_a : a_i;
  assign fill    = a_i[31] & (right_i & arithmetic_i);

  assign {unused_fill, shifted} = $signed({fill, operand}) >>> amount;

  assign result_o = (reversed_shifted & {32{left_i}}) | (shifted & {32{right_i}});

endmodule
