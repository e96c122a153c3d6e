// Executes RV32IM. Each unit that mixes bit positions gets its operands through gates.
module ise_base_alu import ise_pkg::*; (
  input  logic     clk_i,
  input  logic     rst_ni,
  input  logic     flush_i,

  /* verilator lint_off UNUSEDSIGNAL */
  input  base_op_t op_i,
  /* verilator lint_on UNUSEDSIGNAL */
  input  word_t    pc_i,
  input  word_t    a_i,
  input  word_t    b_i,

  output word_t    result_o,
  output logic     busy_o,
  output word_t    data_addr_o,
  output logic     taken_o,
  output word_t    target_o  // the next instruction, unless this is a branch or jump
);

  word_t logic_result, adder_result, shifter_result, product, quotient, jump_target, next_pc;
  logic  holds, divided;

  secured_logic_unit u_logic_unit (
    .and_i      (op_i.bit_and),
    .or_i       (op_i.bit_or),
    .xor_i      (op_i.bit_xor),
    .a_i,
    .b_i,
    .immediate_i(op_i.immediate),
    .result_o   (logic_result)
  );

  secured_adder u_adder (
    .add_i      (op_i.add),
    .subtract_i (op_i.subtract),
    .from_pc_i  (op_i.from_pc),
    .keep_sum_i (op_i.keep_sum),
    .keep_less_i(op_i.keep_less),
    .branch_i   (op_i.branch),
    .jump_i     (op_i.jump),
    .access_i   (op_i.access && !flush_i),
    .funct3_i   (op_i.funct3),
    .a_i        (a_i & {32{op_i.adder_a}}),
    .b_i        (b_i & {32{op_i.adder_b}}),
    .pc_i,
    .immediate_i(op_i.immediate),
    .result_o   (adder_result),
    .data_addr_o,
    .target_o   (jump_target),
    .taken_o    (holds)
  );

  secured_shifter u_shifter (
    .left_i      (op_i.shift_left),
    .right_i     (op_i.shift_right),
    .arithmetic_i(op_i.shift_signed),
    .a_i         (a_i & {32{op_i.shift}}),
    .b_i         (b_i[4:0] & {5{op_i.shift}}),
    .immediate_i (op_i.immediate[4:0]),
    .result_o    (shifter_result)
  );

  ise_multiplier u_multiplier (
    .enable_i(op_i.multiply),
    .kind_i  (op_i.funct3[1:0]),
    .a_i,
    .b_i,
    .result_o(product)
  );

  secured_divider u_divider (
    .clk_i,
    .rst_ni,
    .enable_i(op_i.divide && !flush_i),
    .kind_i  (op_i.funct3[1:0]),
    .a_i     (a_i & {32{op_i.divide}}),
    .b_i     (b_i & {32{op_i.divide}}),
    .result_o(quotient),
    .done_o  (divided)
  );

  assign next_pc  = pc_i + 32'd4;
  assign busy_o   = op_i.divide && !divided;
  assign taken_o  = !flush_i && (op_i.jump || holds);
  assign target_o = op_i.jump ? jump_target & ~32'd1 : op_i.branch ? pc_i + op_i.immediate : next_pc;

  assign result_o = (product | (quotient & {32{divided}}) | (next_pc & {32{op_i.jump}}))
                  | (adder_result | shifter_result) | logic_result;

endmodule
