// Loads and stores: the request in the execute stage, and the data and any fault in the memory stage.
module ise_data_port import ise_pkg::*; #(
  parameter int DataBlocks = 1
) (
  input  logic                     clk_i,
  input  logic                     rst_ni,

  input  logic                     first_i,
  input  logic                     second_i,
  input  logic                     store_i,
  input  logic [2:0]               funct3_i,
  input  word_t                    addr_i,
  input  word_t                    store_data_i,
  output logic                     split_o,

  output word_t                    result_o,
  output logic                     fault_o,
  output word_t                    fault_addr_o,

  input  logic [24*DataBlocks-1:0] block_addr_i,
  input  logic [31:2]              rng_addr_i,
  input  logic                     rng_en_i,
  input  word_t                    rng_i
);

  logic       request, store, store_q, fault;
  logic [2:0] funct3, funct3_q;
  logic [3:0] bytes;
  word_t      addr, store_data_q, wdata, rdata;

  assign request         = first_i || second_i;
  assign {store, funct3} = second_i ? {store_q, funct3_q} : {store_i, funct3_i};

  always_ff @(posedge clk_i) begin
    {store_q, funct3_q} <= {store_i, funct3_i};
    store_data_q        <= second_i ? store_data_q : store_data_i & {32{first_i && store_i}};
    fault_o             <= fault;
    fault_addr_o        <= addr & {32{fault}};
  end

  secured_load_store_unit u_load_store_unit (
    .clk_i,
    .rst_ni,
    .req_i       (request),
    .store_i     (store),
    .funct3_i    (funct3),
    .addr_i,
    .split_o,
    .addr_o      (addr),
    .be_o        (bytes),
    .store_data_i(store_data_q),
    .wdata_o     (wdata),
    .rdata_i     (rdata),
    .result_o
  );

  data_memory #(.DataBlocks(DataBlocks)) u_memory (
    .clk_i,
    .rst_ni,
    .req_i  (request),
    .we_i   (store),
    .be_i   (bytes),
    .addr_i (addr[31:2]),
    .fault_o(fault),
    .wdata_i(wdata),
    .rdata_o(rdata),
    .block_addr_i,
    .rng_addr_i,
    .rng_en_i,
    .rng_i
  );

endmodule
