// lowRISC's ibex_core as RV32IMC with two or three stages, without interrupts, debug or caches, on
// buses that grant every request and answer in the next cycle. It also reports what the core is doing.
module ibex_cpu import ibex_pkg::*; #(
  parameter  bit WritebackStage = 1'b0,
  localparam int Stages         = WritebackStage ? 2 : 1
) (
  input  logic        clk_i,
  input  logic        rst_ni,
  input  logic [31:0] boot_addr_i,

  output logic        instr_req_o,
  output logic [31:0] instr_addr_o,
  input  logic [31:0] instr_rdata_i,

  output logic        data_req_o,
  output logic        data_we_o,
  output logic [3:0]  data_be_o,
  output logic [31:0] data_addr_o,
  output logic [31:0] data_wdata_o,
  input  logic [31:0] data_rdata_i,

  output logic [4:0]  rs1_o,
  input  logic [31:0] rs1_data_i,
  output logic [4:0]  rs2_o,
  input  logic [31:0] rs2_data_i,
  output logic [4:0]  rd_o,
  output logic        rd_we_o,
  output logic [31:0] rd_data_o,

  // The instruction in decode and execute, and above it the one in writeback.
  output logic [Stages-1:0]    valid_o,
  output logic [32*Stages-1:0] pc_o,

  output logic        retire_o,
  output logic        halt_o,
  output logic        trap_o,
  output logic [4:0]  trap_cause_o
);

  logic instr_rvalid_q, data_rvalid_q;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      instr_rvalid_q <= 1'b0;
      data_rvalid_q  <= 1'b0;
    end else begin
      instr_rvalid_q <= instr_req_o;
      data_rvalid_q  <= data_req_o;
    end
  end

  logic [IC_TAG_SIZE-1:0]  no_tags[IC_NUM_WAYS];
  logic [IC_LINE_SIZE-1:0] no_lines[IC_NUM_WAYS];

  assign no_tags  = '{default: '0};
  assign no_lines = '{default: '0};

  // The outputs of the features that are off stay open.
  /* verilator lint_off PINMISSING */
  ibex_core #(
    .WritebackStage(WritebackStage)
  ) u_core (
    .clk_i,
    .rst_ni,
    .boot_addr_i,
    .hart_id_i         ('0),
    .fetch_enable_i    (IbexMuBiOn),

    .instr_req_o,
    .instr_addr_o,
    .instr_rdata_i,
    .instr_gnt_i       (1'b1),
    .instr_rvalid_i    (instr_rvalid_q),
    .instr_err_i       (1'b0),

    .data_req_o,
    .data_we_o,
    .data_be_o,
    .data_addr_o,
    .data_wdata_o,
    .data_rdata_i,
    .data_gnt_i        (1'b1),
    .data_rvalid_i     (data_rvalid_q),
    .data_err_i        (1'b0),

    .rf_raddr_a_o      (rs1_o),
    .rf_rdata_a_ecc_i  (rs1_data_i),
    .rf_raddr_b_o      (rs2_o),
    .rf_rdata_b_ecc_i  (rs2_data_i),
    .rf_waddr_wb_o     (rd_o),
    .rf_we_wb_o        (rd_we_o),
    .rf_wdata_wb_ecc_o (rd_data_o),

    .ic_tag_rdata_i    (no_tags),
    .ic_data_rdata_i   (no_lines),
    .ic_scr_key_valid_i(1'b0),
    .irq_software_i    (1'b0),
    .irq_timer_i       (1'b0),
    .irq_external_i    (1'b0),
    .irq_fast_i        ('0),
    .irq_nm_i          (1'b0),
    .debug_req_i       (1'b0)
  );
  /* verilator lint_on PINMISSING */

  if (WritebackStage) begin : g_writeback
    assign valid_o[1]  = u_core.wb_stage_i.g_writeback_stage.wb_valid_q;
    assign pc_o[63:32] = u_core.pc_wb;
  end

  assign valid_o[0]   = u_core.instr_valid_id;
  assign pc_o[31:0]   = u_core.pc_id;
  assign retire_o     = u_core.perf_instr_ret_wb;
  assign halt_o       = valid_o[0] && u_core.id_stage_i.ebrk_insn && !u_core.illegal_insn_id;
  assign trap_o       = u_core.csr_save_cause && !halt_o;
  assign trap_cause_o = u_core.exc_cause.lower_cause;

endmodule
