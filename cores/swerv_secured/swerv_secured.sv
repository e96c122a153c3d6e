// A dual-issue RV32IM core with nine stages: two of fetch, align, decode, three of execute, commit
// and writeback. It is our own design in the class of the SweRV EH1, and shares no RTL with it.
module swerv_secured import swerv_pkg::*; #(
  parameter int DataBlocks   = 1,
  parameter bit GateReads    = 1'b1,
  parameter bit GateWrites   = 1'b1,
  parameter bit GateLoadPort = 1'b1,
  parameter bit GateAdder    = 1'b1,
  parameter bit GateShifter  = 1'b1,
  parameter bit GateMultDiv  = 1'b1,
  parameter bit OneHotMemory = 1'b1
) (
  input  logic                     clk_i,
  input  logic                     rst_ni,
  input  logic [31:0]              boot_addr_i,

  output logic                     instr_req_o,
  output logic [31:0]              instr_addr_o,
  input  logic [63:0]              instr_rdata_i,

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
  output logic [1:0]               retire_o,
  output logic [2*32-1:0]          retire_pc_o,
  output logic [18:0]              stage_valid_o,
  output logic [19*32-1:0]         stage_pc_o
);

  // Fetch, align and decode

  logic      [Pipes-1:0]            fetched, issue;
  word_t     [Pipes-1:0]            fetched_instr, fetched_pc;
  op_t       [Pipes-1:0]            ops;
  slot_t     [Pipes-1:0][Depth-1:0] slots;
  register_t [ReadPorts-1:0]        next_reads;
  logic      [1:0]                  taken;
  select_t                          pending;
  word_t                            target;
  logic                             flush, flush_partner, pipe_busy, buffer_busy;
  logic                             divide, divided, fence, decode_trap;

  swerv_fetch u_fetch (
    .clk_i,
    .rst_ni,
    .boot_addr_i,
    .instr_req_o,
    .instr_addr_o,
    .instr_rdata_i,
    .flush_i (flush),
    .target_i(target),
    .valid_o (fetched),
    .instr_o (fetched_instr),
    .pc_o    (fetched_pc),
    .taken_i (taken)
  );

  swerv_align u_align (
    .clk_i,
    .rst_ni,
    .flush_i     (flush),
    .valid_i     (fetched),
    .instr_i     (fetched_instr),
    .pc_i        (fetched_pc),
    .taken_o     (taken),
    .issue_i     (issue),
    .ops_o       (ops),
    .next_reads_o(next_reads)
  );

  swerv_issue u_issue (
    .ops_i      (ops),
    .slots_i    (slots),
    .flush_i    (flush),
    .pending_i  (pending),
    .accessing_i(pipe_busy || buffer_busy),
    .divided_i  (divided),
    .issue_o    (issue),
    .divide_o   (divide),
    .fence_o    (fence),
    .halt_o,
    .trap_o     (decode_trap)
  );

  // Registers

  word_t     [ReadPorts-1:0]        stored;
  word_t     [Pipes-1:0][Depth-1:0] results;
  register_t [Pipes-1:0][Depth-1:0] rds;
  word_t     [31:1]                 values, loaded;
  access_t                          access;
  register_t                        load_rd;
  word_t                            load_data;
  logic                             load_write;

  swerv_register_file #(
    .GateReads (GateReads),
    .GateWrites(GateWrites)
  ) u_regfile (
    .clk_i,
    .next_reads_i (next_reads),
    .rdata_o      (stored),
    .next_writes_i({rds[1][Depth-2], rds[0][Depth-2]}),
    .wdata_i      ({results[1][Depth-1], results[0][Depth-1]}),
    .values_o     (values),
    .loaded_i     (loaded)
  );

  swerv_load_port #(
    .Gated(GateLoadPort)
  ) u_load_port (
    .clk_i,
    .rst_ni,
    .reserve_i(access.rd),
    .pending_o(pending),
    .write_i  (load_write),
    .rd_i     (load_rd),
    .data_i   (load_data),
    .values_i (values),
    .values_o (loaded)
  );

  // The two pipes, and the units that they share

  word_t [Pipes-1:0] a, b;
  logic  [Pipes-1:0] bad_target, replay;
  word_t             product, quotient, access_pc;

  for (genvar p = 0; p < Pipes; p++) begin : g_pipe
    word_t alu_result;
    slot_t issued;

    swerv_forwarding u_forward_a (
      .rs_i     (ops[p].rs1),
      .stored_i (stored[2*p]),
      .rds_i    (rds),
      .results_i(results),
      .operand_o(a[p])
    );

    swerv_forwarding u_forward_b (
      .rs_i     (ops[p].rs2),
      .stored_i (stored[2*p+1]),
      .rds_i    (rds),
      .results_i(results),
      .operand_o(b[p])
    );

    // An instruction has either a second register or an immediate for the ALU; the other is zero.
    swerv_alu #(
      .GateAdder  (GateAdder),
      .GateShifter(GateShifter)
    ) u_alu (
      .clk_i,
      .issue_i (issue[p]),
      .op_i    (ops[p].alu),
      .a_i     (ops[p].from_pc ? ops[p].pc : a[p]),
      .b_i     (b[p] | (ops[p].jump ? 32'd4 : ops[p].immediate)),
      .result_o(alu_result)
    );

    assign issued = issue[p] ? {1'b1, ops[p].pc, ops[p].rd, ops[p].load, ops[p].multiply, 1'b0} : '0;

    swerv_pipe u_pipe (
      .clk_i,
      .rst_ni,
      .issued_i    (issued),
      .squash_i    ({p == 1 && flush_partner, flush}),
      .bad_target_i(bad_target[p]),
      .result_i    (p == 0 ? alu_result | quotient : alu_result),
      .product_i   (product),
      .slots_o     (slots[p]),
      .results_o   (results[p])
    );

    for (genvar s = 0; s < Depth; s++) begin : g_stage
      assign rds[p][s] = slots[p][s].rd;
    end
  end

  swerv_branch_unit u_branch_unit (
    .clk_i,
    .rst_ni,
    .issue_i        (issue),
    .ops_i          (ops),
    .a_i            (a),
    .b_i            (b),
    .replay_i       (replay),
    .replay_pc_i    (access_pc),
    .bad_target_o   (bad_target),
    .flush_o        (flush),
    .flush_partner_o(flush_partner),
    .target_o       (target)
  );

  swerv_multiplier #(
    .Gated(GateMultDiv)
  ) u_multiplier (
    .clk_i,
    .issue_i  (issue & {ops[1].multiply, ops[0].multiply}),
    .kind_i   ({ops[1].funct3[1:0], ops[0].funct3[1:0]}),
    .a_i      (a),
    .b_i      (b),
    .product_o(product)
  );

  swerv_divider #(
    .Gated(GateMultDiv)
  ) u_divider (
    .clk_i,
    .rst_ni,
    .request_i(divide),
    .kind_i   (ops[0].funct3[1:0]),
    .a_i      (a[0]),
    .b_i      (b[0]),
    .done_o   (divided),
    .result_o (quotient)
  );

  // Loads and stores

  access_t     command;
  word_t       store_data, command_data, response_data;
  logic [63:0] wdata, rdata;
  logic [7:0]  bytes;
  logic [1:0]  unused_rng_addr;
  logic        accessing;

  assign unused_rng_addr = rng_addr_i[1:0];

  swerv_load_store_pipe u_load_store_pipe (
    .clk_i,
    .rst_ni,
    .flush_i      (flush),
    .issue_i      (issue),
    .ops_i        (ops),
    .a_i          (a),
    .b_i          (b),
    .first_valid_o(accessing),
    .first_pc_o   (access_pc),
    .replay_o     (replay),
    .access_o     (access),
    .data_o       (store_data),
    .busy_o       (pipe_busy)
  );

  swerv_bus_buffer u_bus_buffer (
    .clk_i,
    .rst_ni,
    .fence_i        (fence),
    .busy_o         (buffer_busy),
    .access_i       (access),
    .store_data_i   (store_data),
    .command_o      (command),
    .command_data_o (command_data),
    .response_data_i(response_data),
    .write_o        (load_write),
    .rd_o           (load_rd),
    .data_o         (load_data)
  );

  swerv_memory_interface u_memory_interface (
    .clk_i,
    .rst_ni,
    .command_i      (command),
    .command_data_i (command_data),
    .response_data_o(response_data),
    .bytes_o        (bytes),
    .wdata_o        (wdata),
    .rdata_i        (rdata)
  );

  swerv_memory #(
    .DataBlocks(DataBlocks),
    .OneHot    (OneHotMemory)
  ) u_memory (
    .clk_i,
    .rst_ni,
    .load_i    (command.load),
    .store_i   (command.store),
    .addr_i    (command.address),
    .bytes_i   (bytes),
    .wdata_i   (wdata),
    .rdata_o   (rdata),
    .fault_o,
    .block_addr_i,
    .rng_addr_i(rng_addr_i[31:2]),
    .rng_en_i,
    .rng_i
  );

  swerv_tracker u_tracker (
    .clk_i,
    .rst_ni,
    .ops_i        (ops),
    .slots_i      (slots),
    .command_i    (command),
    .issue_i      (issue),
    .decode_trap_i(decode_trap),
    .access_i     (accessing),
    .replay_i     (replay != '0),
    .access_pc_i  (access_pc),
    .data_addr_o,
    .trap_o,
    .trap_pc_o,
    .trap_cause_o,
    .retire_o,
    .retire_pc_o,
    .stage_valid_o,
    .stage_pc_o
  );

endmodule
