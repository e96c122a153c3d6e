// lowRISC's Ibex with a data path that keeps shares apart.
//
// Ibex fetches, decodes, sequences and holds the CSRs. Register values go around it, through units
// whose every gate is controlled straight from a flop: only such a gate stops a glitch.
module ibex_secured import secured_pkg::*; #(
  parameter int DataBlocks      = 1,
  parameter bit GateReads       = 1'b1,
  parameter bit GateWrites      = 1'b1,
  parameter bit GateAdder       = 1'b1,
  parameter bit GateShifter     = 1'b1,
  parameter bit GateMultDiv     = 1'b1,
  parameter bit GateCsr         = 1'b1,
  parameter bit ClearLoadBuffer = 1'b1,
  parameter bit OneHotMemory    = 1'b1
) (
  input  logic                     clk_i,
  input  logic                     rst_ni,
  input  logic [31:0]              boot_addr_i,

  output logic                     instr_req_o,
  output logic [31:0]              instr_addr_o,
  input  logic [31:0]              instr_rdata_i,

  input  logic [24*DataBlocks-1:0] block_addr_i,
  input  logic [31:0]              rng_addr_i,
  input  logic                     rng_en_i,
  input  logic [31:0]              rng_i,
  output logic                     fault_o,
  output logic [31:0]              data_addr_o,

  output logic                     halt_o,
  output logic                     trap_o,
  output logic [31:0]              trap_pc_o,
  output logic [4:0]               trap_cause_o,
  output logic                     retire_o,
  output logic [31:0]              retire_pc_o,
  output logic                     stage_valid_o,
  output logic [31:0]              stage_pc_o
);

  logic        data_req, data_we, rd_we;
  logic [4:0]  rs1, rs2, rd;
  logic [31:0] csr_operand, csr_value;
  logic [3:0]  unused_be;
  logic [31:0] unused_addr, unused_wdata;

  ibex_cpu u_cpu (
    .clk_i,
    .rst_ni,
    .boot_addr_i,
    .instr_req_o,
    .instr_addr_o,
    .instr_rdata_i,
    .data_req_o  (data_req),
    .data_we_o   (data_we),
    .data_be_o   (unused_be),
    .data_addr_o (unused_addr),
    .data_wdata_o(unused_wdata),
    .data_rdata_i('0),
    .rs1_o       (rs1),
    .rs1_data_i  (csr_operand),
    .rs2_o       (rs2),
    .rs2_data_i  ('0),
    .rd_o        (rd),
    .rd_we_o     (rd_we),
    .rd_data_o   (csr_value),
    .valid_o     (stage_valid_o),
    .pc_o        (stage_pc_o),
    .retire_o,
    .halt_o,
    .trap_o,
    .trap_cause_o
  );

  assign trap_pc_o   = stage_pc_o;
  assign retire_pc_o = stage_pc_o;

  logic [31:0] immediate;
  logic [2:0]  funct3;

  // Ibex sees rs2 as zero, so its second operand is the immediate or nothing.
  assign immediate = u_cpu.u_core.alu_operand_b_ex;
  assign funct3    = u_cpu.u_core.instr_rdata_id[14:12];

  // Read by ibex_ex_block.
  logic        done, branch_taken, split_access;
  logic [31:0] jump_target;

  reads_t      reads;
  select_t     write;
  enables_t    enables;
  operands_t   operands;
  logic [31:0] result;

  secured_control u_control (
    .clk_i,
    .rst_ni,
    .next_valid_i(u_cpu.u_core.if_stage_i.instr_valid_id_d),
    .next_new_i  (u_cpu.u_core.if_stage_i.if_id_pipe_reg_we),
    .next_instr_i(u_cpu.u_core.if_stage_i.instr_out),
    .store_i     (data_we),
    .rs2_i       (rs2),
    .rd_i        (rd),
    .reads_o     (reads),
    .write_o     (write),
    .enables_o   (enables)
  );

  secured_register_file #(
    .GateReads (GateReads),
    .GateWrites(GateWrites)
  ) u_regfile (
    .clk_i,
    .reads_i   (reads),
    .rs1_i     (rs1),
    .rs2_i     (rs2),
    .operands_o(operands),
    .write_i   (write),
    .rd_i      (rd),
    .we_i      (rd_we),
    .wdata_i   (result)
  );

  logic [31:0] logic_result;

  secured_logic_unit u_logic (
    .and_i      (enables.bit_and),
    .or_i       (enables.bit_or),
    .xor_i      (enables.bit_xor),
    .a_i        (operands.lane_a),
    .b_i        (operands.lane_b),
    .immediate_i(immediate),
    .result_o   (logic_result)
  );

  logic [31:0] adder_a, adder_b, adder_result, access_addr;

  secured_operand_gate #(
    .Gated(GateAdder)
  ) u_adder_gate (
    .enable_i  (enables.add),
    .operands_i(operands),
    .a_o       (adder_a),
    .b_o       (adder_b)
  );

  secured_adder u_adder (
    .add_i      (enables.add),
    .subtract_i (enables.subtract),
    .from_pc_i  (enables.from_pc),
    .keep_sum_i (enables.keep_sum),
    .keep_less_i(enables.keep_less),
    .branch_i   (enables.branch),
    .jump_i     (enables.jump),
    .access_i   (enables.access),
    .funct3_i   (funct3),
    .a_i        (adder_a),
    .b_i        (adder_b),
    .pc_i       (stage_pc_o),
    .immediate_i(immediate),
    .result_o   (adder_result),
    .data_addr_o(access_addr),
    .target_o   (jump_target),
    .taken_o    (branch_taken)
  );

  logic [31:0] shifter_a, shifter_result;
  logic [4:0]  shifter_b;
  logic [31:5] unused_shifter_b;

  secured_operand_gate #(
    .Gated(GateShifter)
  ) u_shifter_gate (
    .enable_i  (enables.shift_left || enables.shift_right),
    .operands_i(operands),
    .a_o       (shifter_a),
    .b_o       ({unused_shifter_b, shifter_b})
  );

  secured_shifter u_shifter (
    .left_i      (enables.shift_left),
    .right_i     (enables.shift_right),
    .arithmetic_i(u_cpu.u_core.instr_rdata_id[30]),
    .a_i         (shifter_a),
    .b_i         (shifter_b),
    .immediate_i (immediate[4:0]),
    .result_o    (shifter_result)
  );

  logic [31:0] multiplier_a, multiplier_b, multiplier_result;
  logic        multiplier_done;

  secured_operand_gate #(
    .Gated(GateMultDiv)
  ) u_multiplier_gate (
    .enable_i  (enables.multiply),
    .operands_i(operands),
    .a_o       (multiplier_a),
    .b_o       (multiplier_b)
  );

  secured_multiplier u_multiplier (
    .clk_i,
    .rst_ni,
    .enable_i(enables.multiply),
    .kind_i  (funct3[1:0]),
    .a_i     (multiplier_a),
    .b_i     (multiplier_b),
    .result_o(multiplier_result),
    .done_o  (multiplier_done)
  );

  logic [31:0] divider_a, divider_b, divider_result;
  logic        divider_done;

  secured_operand_gate #(
    .Gated(GateMultDiv)
  ) u_divider_gate (
    .enable_i  (enables.divide),
    .operands_i(operands),
    .a_o       (divider_a),
    .b_o       (divider_b)
  );

  secured_divider u_divider (
    .clk_i,
    .rst_ni,
    .enable_i(enables.divide),
    .kind_i  (funct3[1:0]),
    .a_i     (divider_a),
    .b_i     (divider_b),
    .result_o(divider_result),
    .done_o  (divider_done)
  );

  assign done = !(enables.multiply || enables.divide) || multiplier_done || divider_done;

  logic [31:0] csr_result, unused_csr_b;

  secured_operand_gate #(
    .Gated(GateCsr)
  ) u_csr_gate (
    .enable_i  (enables.csr),
    .operands_i(operands),
    .a_o       (csr_operand),
    .b_o       (unused_csr_b)
  );

  assign csr_result = csr_value & {32{enables.csr}};

  logic [3:0]  data_be;
  logic [31:0] data_wdata, data_rdata, load_result;
  logic [1:0]  unused_rng_offset;

  secured_load_store_unit #(
    .ClearLoadBuffer(ClearLoadBuffer)
  ) u_lsu (
    .clk_i,
    .rst_ni,
    .req_i       (data_req),
    .store_i     (data_we),
    .funct3_i    (funct3),
    .addr_i      (access_addr),
    .split_o     (split_access),
    .addr_o      (data_addr_o),
    .be_o        (data_be),
    .store_data_i(operands.lane_b),
    .wdata_o     (data_wdata),
    .rdata_i     (data_rdata),
    .result_o    (load_result)
  );

  data_memory #(
    .DataBlocks(DataBlocks),
    .OneHot    (OneHotMemory)
  ) u_memory (
    .clk_i,
    .rst_ni,
    .req_i     (data_req),
    .we_i      (data_we),
    .be_i      (data_be),
    .addr_i    (data_addr_o[31:2]),
    .fault_o,
    .wdata_i   (data_wdata),
    .rdata_o   (data_rdata),
    .block_addr_i,
    .rng_addr_i(rng_addr_i[31:2]),
    .rng_en_i,
    .rng_i
  );

  assign unused_rng_offset = rng_addr_i[1:0];

  // The units that masked code uses most come last, so that their results pass the fewest gates.
  assign result = csr_result | divider_result | multiplier_result | shifter_result | adder_result |
                  load_result | logic_result;

endmodule
