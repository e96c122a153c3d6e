// The four integer multiplications, in one cycle.
module ise_multiplier import ise_pkg::*; (
  input  logic       enable_i,
  input  logic [1:0] kind_i,  // mul, mulh, mulhsu, mulhu
  input  word_t      a_i,
  input  word_t      b_i,
  output word_t      result_o
);

  logic [1:0] kind;
  word_t      a, b, low, high, excess;

  assign kind = kind_i & {2{enable_i}};
  assign a    = a_i & {32{enable_i}};
  assign b    = b_i & {32{enable_i}};

  // The unsigned product is too large by 2^32 times the other factor for each negative one.
  assign {high, low} = 64'(a) * 64'(b);
  assign excess      = (b & {32{a[31] && ^kind}}) + (a & {32{b[31] && kind == 2'd1}});
  assign result_o    = kind == '0 ? low : high - excess;

endmodule
