// A unit's input register. It is zero unless an instruction for that unit has just issued, so a unit
// that mixes bit positions never sees another instruction's operands.
module swerv_operand_register #(
  parameter int Width   = 32,
  parameter int Sources = 1
) (
  input  logic                          clk_i,
  input  logic [Sources-1:0]            take_i,  // at most one
  input  logic [Sources-1:0][Width-1:0] values_i,
  output logic [Width-1:0]              value_o
);

  logic [Width-1:0] value_d, value_q;

  always_comb begin
    value_d = '0;
    for (int s = 0; s < Sources; s++) value_d |= values_i[s] & {Width{take_i[s]}};
  end

  always_ff @(posedge clk_i) value_q <= value_d;
  assign value_o = value_q;

endmodule
