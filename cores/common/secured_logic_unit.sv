// AND, OR and XOR. Only the operation in use gets its operands, and no gate sees two bit positions.
module secured_logic_unit (
  input  logic        and_i,
  input  logic        or_i,
  input  logic        xor_i,
  input  logic [31:0] a_i,
  input  logic [31:0] b_i,
  input  logic [31:0] immediate_i,
  output logic [31:0] result_o
);

  logic [31:0] b, and_result, or_result, xor_result;

  assign b          = b_i | (immediate_i & {32{and_i || or_i || xor_i}});
  assign and_result = (a_i & {32{and_i}}) & b;
  assign or_result  = (a_i & {32{or_i}}) | (b & {32{or_i}});
  assign xor_result = (a_i & {32{xor_i}}) ^ (b & {32{xor_i}});
  assign result_o   = (and_result | or_result) | xor_result;

endmodule
