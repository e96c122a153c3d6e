// One pipe's logic unit, adder and shifter, each behind input registers of its own. Without its
// gate, the adder or shifter computes on the operands of every instruction.
module swerv_alu import swerv_pkg::*; #(
  parameter bit GateAdder   = 1'b1,
  parameter bit GateShifter = 1'b1
) (
  input  logic    clk_i,
  input  logic    issue_i,
  input  alu_op_t op_i,
  input  word_t   a_i,
  input  word_t   b_i,
  output word_t   result_o  // in the next cycle
);

  alu_op_t op_d, op_q;

  assign op_d = issue_i ? op_i : '0;
  always_ff @(posedge clk_i) op_q <= op_d;

  word_t logic_a, logic_b, logic_result;

  swerv_operand_register #(.Width(64)) u_logic_operands (
    .clk_i,
    .take_i  (op_d.bit_and || op_d.bit_or || op_d.bit_xor),
    .values_i({a_i, b_i}),
    .value_o ({logic_a, logic_b})
  );

  secured_logic_unit u_logic_unit (
    .and_i      (op_q.bit_and),
    .or_i       (op_q.bit_or),
    .xor_i      (op_q.bit_xor),
    .a_i        (logic_a),
    .b_i        (logic_b),
    .immediate_i('0),
    .result_o   (logic_result)
  );

  word_t adder_a, adder_b, sum, adder_result;
  logic  carry, less, unused_carry_in;

  swerv_operand_register #(.Width(64)) u_adder_operands (
    .clk_i,
    .take_i  (op_d.sum || op_d.less || !GateAdder),
    .values_i({a_i, b_i}),
    .value_o ({adder_a, adder_b})
  );

  assign {carry, sum, unused_carry_in} =
      {1'b0, adder_a, op_q.subtract} + {1'b0, adder_b ^ {32{op_q.subtract}}, op_q.subtract};

  assign less         = !carry ^ (op_q.is_signed && adder_a[31] != adder_b[31]);
  assign adder_result = (sum & {32{op_q.sum}}) | {31'b0, less && op_q.less};

  word_t      shifter_a, shifter_result;
  logic [4:0] shifter_b;

  swerv_operand_register #(.Width(37)) u_shifter_operands (
    .clk_i,
    .take_i  (op_d.shift_left || op_d.shift_right || !GateShifter),
    .values_i({a_i, b_i[4:0]}),
    .value_o ({shifter_a, shifter_b})
  );

  secured_shifter u_shifter (
    .left_i      (op_q.shift_left),
    .right_i     (op_q.shift_right),
    .arithmetic_i(op_q.is_signed),
    .a_i         (shifter_a),
    .b_i         (shifter_b),
    .immediate_i ('0),
    .result_o    (shifter_result)
  );

  assign result_o = (adder_result | shifter_result) | logic_result;

endmodule
