// Data memory, 64 bits wide, in blocks of 256 bytes, and the word that returns fresh randomness.
// A request's data, read or written, is on the bus in the next cycle, and so is its fault.
//
// Four blocks make a bank, and share the select of the doubleword to read: all four read it, and
// one is passed on. Other banks stay still, so an access moves few gates however large memory is.
// With OneHot that select is a one-hot register, zero between loads. Without it, it is binary.
module swerv_memory import swerv_pkg::*; #(
  parameter int DataBlocks = 1,
  parameter bit OneHot     = 1'b1
) (
  input  logic                     clk_i,
  input  logic                     rst_ni,

  input  logic                     load_i,
  input  logic                     store_i,
  input  logic [31:2]              addr_i,
  input  logic [7:0]               bytes_i,

  input  logic [63:0]              wdata_i,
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
  localparam int OwnBlocks = DataBlocks - 3 * `COCO_DEVICE_SLOTS;

  device_words #(
    .Slots(`COCO_DEVICE_SLOTS)
  ) u_devices (
    .load_i (load_i),
    .hit_o  (rng_hit),
    .word_o (rng_word),
    .table_i(block_addr_i[24*DataBlocks-1:24*OwnBlocks]),
    .*
  );
`else
  localparam int OwnBlocks = DataBlocks;

  assign rng_hit  = rng_en_i && addr_i == rng_addr_i;
  assign rng_word = rng_i;
`endif

  localparam int BankBlocks = 4;
  localparam int Banks      = (OwnBlocks + BankBlocks - 1) / BankBlocks;
  localparam int Blocks     = Banks * BankBlocks;
  localparam int Leaves     = 2 ** $clog2(Blocks);

  logic [Blocks-1:0]              hit, loading_q, storing_q;
  logic [Leaves-1:0][63:0]        block_rdata;
  logic [BlockWords-1:0]          read_q;
  logic [BlockWords/RowWords-1:0] row_q;
  logic [RowWords-1:0]            column_q;
  logic [7:0]                     bytes_q;
  logic [4:0]                     index_q;
  logic                           rng_q;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {loading_q, storing_q, read_q, row_q, column_q, bytes_q, index_q, rng_q, fault_o} <= '0;
    end else begin
      loading_q <= hit & {Blocks{load_i && !rng_hit}};
      storing_q <= hit & {Blocks{store_i && !rng_hit}};
      read_q    <= BlockWords'(load_i && !rng_hit) << addr_i[7:3];
      row_q     <= 4'(store_i) << addr_i[7:6];
      column_q  <= RowWords'(store_i) << addr_i[5:3];
      bytes_q   <= bytes_i & {8{store_i}};
      index_q   <= load_i ? addr_i[7:3] : index_q;
      rng_q     <= load_i && rng_hit;
      fault_o   <= (load_i || store_i) && !rng_hit && hit == '0;
    end
  end

  write_t                bank_write[Banks];
  logic [BlockWords-1:0] bank_read[Banks];

  for (genvar k = 0; k < Banks; k++) begin : g_bank
    logic loading, storing;

    assign loading       = Banks == 1 || loading_q[k*BankBlocks+:BankBlocks] != '0;
    assign storing       = Banks == 1 || storing_q[k*BankBlocks+:BankBlocks] != '0;
    assign bank_read[k]  = read_q & {BlockWords{loading}};
    assign bank_write[k] = {row_q, column_q, bytes_q, wdata_i} & {$bits(write_t){storing}};
  end

  for (genvar b = 0; b < OwnBlocks; b++) begin : g_block
    logic [63:0] rdata;

    swerv_memory_block #(
      .OneHot(OneHot)
    ) u_block (
      .clk_i,
      .select_i(storing_q[b]),
      .write_i (bank_write[b/BankBlocks]),
      .read_i  (bank_read[b/BankBlocks]),
      .index_i (index_q),
      .rdata_o (rdata)
    );

    assign hit[b]         = addr_i[31:8] == block_addr_i[24*b+:24];
    assign block_rdata[b] = rdata & {64{loading_q[b]}};
  end

  for (genvar b = OwnBlocks; b < Leaves; b++) begin : g_no_block
    assign block_rdata[b] = '0;
    if (b < Blocks) begin : g_in_bank
      logic unused_selects;

      assign hit[b]         = 1'b0;
      assign unused_selects = loading_q[b] ^ storing_q[b];
    end
  end

  function automatic logic [63:0] merge(logic [Leaves-1:0][63:0] tree);
    for (int width = Leaves / 2; width > 0; width /= 2) begin
      for (int i = 0; i < width; i++) tree[i] = tree[2*i] | tree[2*i+1];
    end
    return tree[0];
  endfunction

  assign rdata_o = merge(block_rdata) | {2{(rng_word & {32{rng_q}})}};

endmodule
