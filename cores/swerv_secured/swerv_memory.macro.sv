// What `--ram macro` puts in place of swerv_memory.sv: an SRAM macro, and the word that returns fresh
// randomness. The macro is 32 bits wide, so both halves of the bus carry the one word of an access.
module swerv_memory import swerv_pkg::*; #(
  parameter int DataBlocks = 2,
  /* verilator lint_off UNUSEDPARAM */
  parameter bit OneHot     = 1'b1
  /* verilator lint_on UNUSEDPARAM */
) (
  input  logic                     clk_i,
  input  logic                     rst_ni,

  input  logic                     load_i,
  input  logic                     store_i,
  input  logic [31:2]              addr_i,
  input  logic [7:0]               bytes_i,

  /* verilator lint_off UNUSEDSIGNAL */
  input  logic [63:0]              wdata_i,
  /* verilator lint_on UNUSEDSIGNAL */
  output logic [63:0]              rdata_o,
  output logic                     fault_o,

  input  logic [24*DataBlocks-1:0] block_addr_i,
  input  logic [31:2]              rng_addr_i,
  input  logic                     rng_en_i,
  input  word_t                    rng_i
);

  logic        rng_hit;
  logic [31:0] rng_word;

`ifdef COCO_DEVICE_SLOTS
  localparam int OwnFields = DataBlocks - 3 * `COCO_DEVICE_SLOTS;

  device_words #(
    .Slots(`COCO_DEVICE_SLOTS)
  ) u_devices (
    .load_i (load_i),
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

  logic  hit, rng_q;
  word_t rdata;

  assign rdata_o = {2{rdata | (rng_word & {32{rng_q}})}};

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {rng_q, fault_o} <= '0;
    end else begin
      rng_q   <= load_i && rng_hit;
      fault_o <= (load_i || store_i) && !rng_hit && !hit;
    end
  end

  ram_macro #(
    .Regions(OwnFields / 2)
  ) u_macro (
    .clk_i,
    .read_i       (load_i && !rng_hit),
    .write_bytes_i((bytes_i[7:4] | bytes_i[3:0]) & {4{store_i && !rng_hit}}),
    .addr_i,
    .hit_o        (hit),
    .wdata_i      (wdata_i[31:0]),
    .rdata_o      (rdata),
    .bounds_i     (block_addr_i[24*OwnFields-1:0])
  );

endmodule
