// Stands in for Ibex's module of this name, and so has its ports. It holds no logic: operands and
// results bypass ibex_core, which learns from the secured data path only what its control needs.
/* verilator lint_off UNUSED */
module ibex_ex_block import ibex_pkg::*; #(
  parameter rv32m_e RV32M           = RV32MFast,
  parameter rv32b_e RV32B           = RV32BNone,
  parameter bit     BranchTargetALU = 1'b0
) (
  input  logic        clk_i, rst_ni,
  input  alu_op_e     alu_operator_i,
  input  md_op_e      multdiv_operator_i,
  input  logic        alu_instr_first_cycle_i, data_ind_timing_i, multdiv_ready_id_i,
  input  logic        mult_en_i, mult_sel_i, div_en_i, div_sel_i,
  input  logic [1:0]  multdiv_signed_mode_i,
  input  logic [31:0] alu_operand_a_i, alu_operand_b_i, bt_a_operand_i, bt_b_operand_i,
  input  logic [31:0] multdiv_operand_a_i, multdiv_operand_b_i,
  input  logic [33:0] imd_val_q_i[2],
  /* verilator lint_on UNUSED */

  output logic        ex_valid_o, branch_decision_o,
  output logic [31:0] branch_target_o, alu_adder_result_ex_o, result_ex_o,
  output logic [1:0]  imd_val_we_o,
  output logic [33:0] imd_val_d_o[2]
);

  assign ex_valid_o        = ibex_secured.done;
  assign branch_decision_o = ibex_secured.branch_taken;
  assign branch_target_o   = ibex_secured.jump_target;

  // Ibex's load-store unit makes two requests for a word or halfword at address 3, and one at 0.
  assign alu_adder_result_ex_o = {30'b0, {2{ibex_secured.split_access}}};

  assign result_ex_o  = '0;
  assign imd_val_we_o = '0;
  assign imd_val_d_o  = '{default: '0};

endmodule
