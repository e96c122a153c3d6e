// Instruction and data memory behind the adapters. Where one bus carries both, it goes to both requests,
// and its read data is the OR of the two responses.
//
// A data bus of 64 bits has one memory for the even words and one for the odd words. Every read shows both.
module coco_memories import coco_bus_pkg::*; #(
  parameter int DataBlocks = 1,
  parameter int FetchWidth = 32,
  parameter int DataWidth  = 32
) (
  input  logic                     clk_i,
  input  logic                     rst_ni,

  input  request_t                 instructions_i,
  output logic [FetchWidth-1:0]    instructions_o,
  input  request_t                 data_i,
  output logic [DataWidth-1:0]     data_o,

  output logic                     instr_req_o,
  output logic [31:0]              instr_addr_o,
  input  logic [FetchWidth-1:0]    instr_rdata_i,
  input  logic [24*DataBlocks-1:0] block_addr_i,
  input  logic [31:0]              rng_addr_i,
  input  logic                     rng_en_i,
  input  logic [DataWidth-1:0]     rng_i,
  output logic                     fault_o,
  output logic [31:0]              data_addr_o
);

  logic                 fetched_q, data_req, lower_req, lower_fault, unused;
  logic [31:2]          lower_addr;
  logic [DataWidth-1:0] wdata_q, wdata;

  assign instr_req_o    = instructions_i.valid && instructions_i.fetch;
  assign instr_addr_o   = instructions_i.addr & {32{instr_req_o}};
  assign instructions_o = instr_rdata_i & {FetchWidth{fetched_q}};
  assign data_req       = data_i.valid && !data_i.fetch;
  assign data_addr_o    = data_i.addr;
  assign wdata          = wdata_q | data_i.late_wdata[DataWidth-1:0];
  assign unused         = ^{instructions_i, data_i, rng_addr_i[1:0]};

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      fetched_q <= 1'b0;
      wdata_q   <= '0;
    end else begin
      fetched_q <= instr_req_o;
      wdata_q   <= data_i.wdata[DataWidth-1:0] & {DataWidth{data_req && data_i.write}};
    end
  end

  data_memory #(
    .DataBlocks(DataBlocks),
    .Halves    (DataWidth == 32 ? 2'b11 : 2'b01)
  ) u_data (
    .clk_i,
    .rst_ni,
    .req_i     (lower_req),
    .we_i      (data_i.write),
    .be_i      (data_i.bytes[3:0]),
    .addr_i    (lower_addr),
    .fault_o   (lower_fault),
    .wdata_i   (wdata[31:0]),
    .rdata_o   (data_o[31:0]),
    .block_addr_i,
    .rng_addr_i(rng_addr_i[31:2]),
    .rng_en_i,
    .rng_i     (rng_i[31:0])
  );

  if (DataWidth == 32) begin : g_narrow
    assign lower_req  = data_req;
    assign lower_addr = data_i.addr[31:2];
    assign fault_o    = lower_fault;
  end else begin : g_wide
    logic upper_req, upper_fault;

    assign lower_req  = data_req && (!data_i.write || data_i.bytes[3:0] != '0);
    assign upper_req  = data_req && (!data_i.write || data_i.bytes[7:4] != '0);
    assign lower_addr = {data_i.addr[31:3], 1'b0};
    // A device fills only one half. The other half then reads as zero.
    assign fault_o    = data_i.write ? lower_fault || upper_fault : lower_fault && upper_fault;

    data_memory #(
      .DataBlocks(DataBlocks),
      .Halves    (2'b10)
    ) u_upper (
      .clk_i,
      .rst_ni,
      .req_i     (upper_req),
      .we_i      (data_i.write),
      .be_i      (data_i.bytes[7:4]),
      .addr_i    ({data_i.addr[31:3], 1'b1}),
      .fault_o   (upper_fault),
      .wdata_i   (wdata[63:32]),
      .rdata_o   (data_o[63:32]),
      .block_addr_i,
      .rng_addr_i(rng_addr_i[31:2]),
      .rng_en_i,
      .rng_i     (rng_i[63:32])
    );
  end

endmodule
