// Instruction and data memory behind the adapters. Where one bus carries both, it goes to both requests,
// and its read data is the OR of the two responses.
module coco_memories import coco_bus_pkg::*; #(
  parameter int DataBlocks = 1
) (
  input  logic                     clk_i,
  input  logic                     rst_ni,

  input  request_t                 instructions_i,
  output logic [31:0]              instructions_o,
  input  request_t                 data_i,
  output logic [31:0]              data_o,

  output logic                     instr_req_o,
  output logic [31:0]              instr_addr_o,
  input  logic [31:0]              instr_rdata_i,
  input  logic [24*DataBlocks-1:0] block_addr_i,
  input  logic [31:0]              rng_addr_i,
  input  logic                     rng_en_i,
  input  logic [31:0]              rng_i,
  output logic                     fault_o,
  output logic [31:0]              data_addr_o
);

  logic        fetched_q, data_req, unused;
  logic [31:0] wdata_q;

  assign instr_req_o    = instructions_i.valid && instructions_i.fetch;
  assign instr_addr_o   = instructions_i.addr & {32{instr_req_o}};
  assign instructions_o = instr_rdata_i & {32{fetched_q}};
  assign data_req       = data_i.valid && !data_i.fetch;
  assign data_addr_o    = data_i.addr;
  assign unused         = ^{instructions_i, rng_addr_i[1:0]};

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      fetched_q <= 1'b0;
      wdata_q   <= '0;
    end else begin
      fetched_q <= instr_req_o;
      wdata_q   <= data_i.wdata & {32{data_req && data_i.write}};
    end
  end

  data_memory #(
    .DataBlocks(DataBlocks)
  ) u_data (
    .clk_i,
    .rst_ni,
    .req_i     (data_req),
    .we_i      (data_i.write),
    .be_i      (data_i.bytes),
    .addr_i    (data_i.addr[31:2]),
    .fault_o,
    .wdata_i   (wdata_q),
    .rdata_o   (data_o),
    .block_addr_i,
    .rng_addr_i(rng_addr_i[31:2]),
    .rng_en_i,
    .rng_i
  );

endmodule
