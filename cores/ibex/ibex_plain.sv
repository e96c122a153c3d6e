// lowRISC's Ibex and its flop register file as they are, with an ordinary data memory.
module ibex_plain #(
  parameter  int DataBlocks     = 1,
  parameter  bit WritebackStage = 1'b0,
  localparam int Stages         = WritebackStage ? 2 : 1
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
  output logic [Stages-1:0]        stage_valid_o,
  output logic [32*Stages-1:0]     stage_pc_o
);

  logic        data_req, data_we, rd_we;
  logic [3:0]  data_be;
  logic [4:0]  rs1, rs2, rd;
  logic [31:0] data_wdata, data_wdata_q, data_rdata, rs1_data, rs2_data, rd_data;
  logic        unused_regfile_err;
  logic [1:0]  unused_rng_offset;

  ibex_cpu #(
    .WritebackStage(WritebackStage)
  ) u_cpu (
    .clk_i,
    .rst_ni,
    .boot_addr_i,
    .instr_req_o,
    .instr_addr_o,
    .instr_rdata_i,
    .data_req_o  (data_req),
    .data_we_o   (data_we),
    .data_be_o   (data_be),
    .data_addr_o,
    .data_wdata_o(data_wdata),
    .data_rdata_i(data_rdata),
    .rs1_o       (rs1),
    .rs1_data_i  (rs1_data),
    .rs2_o       (rs2),
    .rs2_data_i  (rs2_data),
    .rd_o        (rd),
    .rd_we_o     (rd_we),
    .rd_data_o   (rd_data),
    .valid_o     (stage_valid_o),
    .pc_o        (stage_pc_o),
    .retire_o,
    .halt_o,
    .trap_o,
    .trap_cause_o
  );

  assign trap_pc_o   = stage_pc_o[31:0];
  assign retire_pc_o = stage_pc_o[32*Stages-1-:32];

  ibex_register_file_ff u_regfile (
    .clk_i,
    .rst_ni,
    .raddr_a_i       (rs1),
    .rdata_a_o       (rs1_data),
    .raddr_b_i       (rs2),
    .rdata_b_o       (rs2_data),
    .waddr_a_i       (rd),
    .we_a_i          (rd_we),
    .wdata_a_i       (rd_data),
    .test_en_i       (1'b0),
    .dummy_instr_id_i(1'b0),
    .dummy_instr_wb_i(1'b0),
    .err_o           (unused_regfile_err)
  );

  // The memory takes write data in the cycle after the request.
  always_ff @(posedge clk_i) begin
    if (data_req && data_we) data_wdata_q <= data_wdata;
  end

  data_memory #(
    .DataBlocks(DataBlocks),
    .OneHot    (1'b0)
  ) u_memory (
    .clk_i,
    .rst_ni,
    .req_i     (data_req),
    .we_i      (data_we),
    .be_i      (data_be),
    .addr_i    (data_addr_o[31:2]),
    .fault_o,
    .wdata_i   (data_wdata_q),
    .rdata_o   (data_rdata),
    .block_addr_i,
    .rng_addr_i(rng_addr_i[31:2]),
    .rng_en_i,
    .rng_i
  );

  assign unused_rng_offset = rng_addr_i[1:0];

endmodule
