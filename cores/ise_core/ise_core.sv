// RV32IM in five stages with forwarding, and the masking extension. docs/reference/ise.md describes both.
module ise_core import ise_pkg::*; #(
  parameter int DataBlocks = 1,
  parameter bit ClassC     = 1'b1,
  parameter bit ClassB     = 1'b1,
  parameter bit ClassA     = 1'b1,
  parameter bit ClassF     = 1'b1,
  parameter bit RepairAnd  = 1'b1
) (
  input  logic                       clk_i,
  input  logic                       rst_ni,
  input  logic [31:0]                boot_addr_i,

  output logic                       instr_req_o,
  output logic [31:0]                instr_addr_o,
  input  logic [31:0]                instr_rdata_i,

  input  logic [24*DataBlocks-1:0]   block_addr_i,
  /* verilator lint_off UNUSEDSIGNAL */
  input  logic [31:0]                rng_addr_i,
  /* verilator lint_on UNUSEDSIGNAL */
  input  logic                       rng_en_i,
  input  logic [$bits(random_t)-1:0] rng_i,
  output logic                       fault_o,
  output logic [31:0]                data_addr_o,

  output logic                       halt_o,
  output logic                       trap_o,
  output logic [31:0]                trap_pc_o,
  output logic [4:0]                 trap_cause_o,
  output logic                       retire_o,
  output logic [31:0]                retire_pc_o,
  output logic [3:0]                 stage_valid_o,
  output logic [4*32-1:0]            stage_pc_o
);

  localparam logic [4:0] MisalignedTarget = 5'd0, IllegalInstruction = 5'd2, EnvironmentCall = 5'd11;

  /* verilator lint_off UNUSEDSIGNAL */
  op_t    fetched, execute;
  slot_t  decode, memory, writeback;
  /* verilator lint_on UNUSEDSIGNAL */

  source_t [1:0][1:0] sources;
  takes_t             takes;
  random_t            random;
  logic    [31:1]     write;
  word_t              target;
  logic               advance, hold, flush, second, base_busy, mask_busy, taken, split, redirect, bad_target;

  assign random     = rng_i;
  assign redirect   = taken || split;
  assign bad_target = taken && target[1];

  ise_fetch #(.ClassC(ClassC), .ClassB(ClassB), .ClassA(ClassA), .ClassF(ClassF)) u_fetch (
    .clk_i,
    .rst_ni,
    .boot_addr_i,
    .advance_i (advance),
    .redirect_i(redirect),
    .target_i  (target),
    .instr_addr_o,
    .instr_rdata_i,
    .op_o      (fetched)
  );

  ise_control u_control (
    .clk_i,
    .rst_ni,
    .fetched_i   (fetched),
    .advance_o   (advance),
    .busy_i      (base_busy || mask_busy),
    .redirect_i  (redirect),
    .split_i     (split),
    .bad_target_i(bad_target),
    .sources_o   (sources),
    .takes_o     (takes),
    .hold_o      (hold),
    .flush_o     (flush),
    .second_o    (second),
    .decode_o    (decode),
    .execute_o   (execute),
    .memory_o    (memory),
    .writeback_o (writeback),
    .write_o     (write)
  );

  // Decode and writeback

  pair_t [1:0] stored;
  pair_t       from_execute, in_memory, from_memory, in_writeback;
  operands_t   operands;

  ise_register_file u_regfile (
    .clk_i,
    .read_i ({sources[1][1].stored, sources[1][0].stored, sources[0][1].stored, sources[0][0].stored}),
    .rdata_o(stored),
    .write_i(write),
    .wdata_i(in_writeback)
  );

  ise_operands u_operands (
    .clk_i,
    .sources_i  (sources),
    .stored_i   (stored),
    .execute_i  (from_execute),
    .memory_i   (from_memory),
    .writeback_i(in_writeback),
    .takes_i    (takes),
    .hold_i     (hold),
    .operands_o (operands)
  );

  // Execute

  word_t base_result, unmasked, data_addr, loaded;
  pair_t shares;

  ise_base_alu u_base_alu (
    .clk_i,
    .rst_ni,
    .flush_i    (flush),
    .op_i       (execute.base),
    .pc_i       (execute.slot.pc),
    .a_i        (operands.base[0]),
    .b_i        (operands.base[1]),
    .result_o   (base_result),
    .busy_o     (base_busy),
    .data_addr_o(data_addr),
    .taken_o    (taken),
    .target_o   (target)
  );

  ise_masked_alu #(
    .ClassC(ClassC), .ClassB(ClassB), .ClassA(ClassA), .ClassF(ClassF), .RepairAnd(RepairAnd)
  ) u_masked_alu (
    .clk_i,
    .rst_ni,
    .flush_i   (flush),
    .op_i      (execute.mask),
    .operands_i(operands),
    .random_i  (random),
    .busy_o    (mask_busy),
    .result_o  (shares)
  );

  ise_unmask_unit u_unmask_unit (
    .boolean_i   (ClassB && execute.mask.unmask_boolean),
    .arithmetic_i(ClassA && execute.mask.unmask_arithmetic),
    .x_i         (operands.unmask),
    .result_o    (unmasked)
  );

  ise_result_stage u_execute_result (
    .clk_i,
    .flush_i  (flush),
    .lanes_i  ({bank_order(1'b1, shares[1]), shares[0]}),
    .word_i   (base_result | unmasked),
    .word_to_i(execute.word_to),
    .forward_o(from_execute),
    .lanes_o  (in_memory)
  );

  // Memory

  ise_data_port #(.DataBlocks(DataBlocks)) u_data_port (
    .clk_i,
    .rst_ni,
    .first_i     (execute.base.access && !flush),
    .second_i    (second),
    .store_i     (execute.base.store),
    .funct3_i    (execute.base.funct3),
    .addr_i      (data_addr),
    .store_data_i(operands.base[1]),
    .split_o     (split),
    .result_o    (loaded),
    .fault_o,
    .fault_addr_o(data_addr_o),
    .block_addr_i,
    .rng_addr_i  (rng_addr_i[31:2]),
    .rng_en_i,
    .rng_i       (random.load)
  );

  ise_result_stage u_memory_result (
    .clk_i,
    .flush_i  (1'b0),
    .lanes_i  (in_memory),
    .word_i   (loaded),
    .word_to_i(memory.load_to),
    .forward_o(from_memory),
    .lanes_o  (in_writeback)
  );

  // The test bench's view

  assign instr_req_o   = 1'b1;
  assign halt_o        = !flush && execute.stop.ebreak;
  assign trap_o        = bad_target || (!flush && (execute.stop.ecall || execute.stop.illegal));
  assign trap_pc_o     = execute.slot.pc;
  assign trap_cause_o  = execute.stop.illegal ? IllegalInstruction
                       : execute.stop.ecall   ? EnvironmentCall : MisalignedTarget;
  assign retire_o      = writeback.valid;
  assign retire_pc_o   = writeback.pc;
  assign stage_valid_o = {writeback.valid, memory.valid, execute.slot.valid, decode.valid};
  assign stage_pc_o    = {writeback.pc, memory.pc, execute.slot.pc, decode.pc};

endmodule
