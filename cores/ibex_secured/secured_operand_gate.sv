// The register operands of a unit that mixes bit positions. With Gated, they are zero unless the
// unit is in use. Without it, the unit computes on the operands of every instruction.
module secured_operand_gate import secured_pkg::*; #(
  parameter bit Gated = 1'b1
) (
  input  logic        enable_i,
  input  operands_t   operands_i,
  output logic [31:0] a_o,
  output logic [31:0] b_o
);

  assign a_o = Gated ? operands_i.word_a & {32{enable_i}} : operands_i.word_a | operands_i.lane_a;
  assign b_o = Gated ? operands_i.word_b & {32{enable_i}} : operands_i.word_b | operands_i.lane_b;

endmodule
