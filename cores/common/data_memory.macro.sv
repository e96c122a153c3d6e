// What `--ram macro` puts in place of data_memory.sv: an SRAM macro, and the word that returns fresh
// randomness. Each two fields of block_addr_i bound one region of the macro.
module data_memory #(
  parameter int       DataBlocks = 2,
  /* verilator lint_off UNUSEDPARAM */
  parameter bit       OneHot     = 1'b1,
  parameter bit [1:0] Halves     = 2'b11
  /* verilator lint_on UNUSEDPARAM */
) (
  input  logic                     clk_i,
  input  logic                     rst_ni,

  input  logic                     req_i,
  input  logic                     we_i,
  input  logic [3:0]               be_i,
  input  logic [31:2]              addr_i,
  output logic                     fault_o,

  input  logic [31:0]              wdata_i,
  output logic [31:0]              rdata_o,

  input  logic [24*DataBlocks-1:0] block_addr_i,
  input  logic [31:2]              rng_addr_i,
  input  logic                     rng_en_i,
  input  logic [31:0]              rng_i
);

  logic        rng_hit;
  logic [31:0] rng_word;

`ifdef COCO_DEVICE_SLOTS
  localparam int OwnFields = DataBlocks - 3 * `COCO_DEVICE_SLOTS;

  device_words #(
    .Slots(`COCO_DEVICE_SLOTS)
  ) u_devices (
    .load_i (req_i && !we_i),
    .hit_o  (rng_hit),
    .word_o (rng_word),
    .table_i(block_addr_i[24*DataBlocks-1:24*OwnFields]),
    .*
  );
`else
  localparam int OwnFields = DataBlocks;

  assign rng_hit  = rng_en_i && addr_i == rng_addr_i;
  assign rng_word = rng_i;
`endif

  logic        hit, rng_q, request;
  logic [31:0] rdata;

  assign request = req_i && !rng_hit;
  assign fault_o = request && !hit;
  assign rdata_o = rdata | (rng_word & {32{rng_q}});

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) rng_q <= 1'b0;
    else         rng_q <= req_i && rng_hit && !we_i;
  end

  ram_macro #(
    .Regions(OwnFields / 2)
  ) u_macro (
    .clk_i,
    .read_i       (request && !we_i),
    .write_bytes_i(be_i & {4{request && we_i}}),
    .addr_i,
    .hit_o        (hit),
    .wdata_i,
    .rdata_o      (rdata),
    .bounds_i     (block_addr_i[24*OwnFields-1:0])
  );

endmodule
