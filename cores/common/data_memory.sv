// Data memory in blocks of 256 bytes, and the word that returns fresh randomness.
//
// A request is always granted. Its data, read or written, is on the bus in the next cycle.
//
// With OneHot, block and word are chosen by one-hot registers that return to zero after each
// access, so that the words of two accesses never meet. Without it, a binary address register
// keeps the last address and drives a tree of multiplexers.
module data_memory import data_memory_pkg::*; #(
  parameter int       DataBlocks = 1,
  parameter bit       OneHot     = 1'b1,
  parameter bit [1:0] Halves     = 2'b11  // whether it has the odd words, and the even ones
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
  localparam int OwnBlocks = DataBlocks - 3 * `COCO_DEVICE_SLOTS;

  device_words #(
    .Slots(`COCO_DEVICE_SLOTS)
  ) u_devices (
    .load_i (req_i && !we_i),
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

  localparam int Levels     = OwnBlocks > 1 ? $clog2(OwnBlocks) : 1;
  localparam int Leaves     = 2 ** Levels;
  localparam int BankBlocks = Leaves < 8 ? Leaves : 8;
  localparam int Banks      = Leaves / BankBlocks;

  logic [Leaves-1:0]       hit, block_select;
  logic [Leaves-1:0][31:0] block_rdata;
  logic                    rng_q;
  logic [3:0]              write_byte_q;
  logic [5:0]              index;
  access_t                 access;

  assign fault_o = req_i && !rng_hit && hit == '0;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      rng_q        <= 1'b0;
      write_byte_q <= '0;
    end else begin
      rng_q        <= req_i && rng_hit && !we_i;
      write_byte_q <= be_i & {4{req_i && we_i && !rng_hit}};
    end
  end

  if (OneHot) begin : g_one_hot
    logic [Leaves-1:0]              block_q;
    logic [BlockWords-1:0]          word_select_q;
    logic [BlockWords/RowWords-1:0] write_row_q;

    always_ff @(posedge clk_i or negedge rst_ni) begin
      if (!rst_ni) begin
        block_q       <= '0;
        word_select_q <= '0;
        write_row_q   <= '0;
      end else begin
        block_q       <= hit & {Leaves{req_i && !rng_hit}};
        word_select_q <= BlockWords'(req_i) << addr_i[7:2];
        write_row_q   <= 8'(req_i && we_i) << addr_i[7:5];
      end
    end

    function automatic logic [31:0] merge(logic [Leaves-1:0][31:0] tree);
      for (int width = Leaves / 2; width > 0; width /= 2) begin
        for (int i = 0; i < width; i++) tree[i] = tree[2*i] | tree[2*i+1];
      end
      return tree[0];
    endfunction

    assign block_select = block_q;
    assign index        = '0;
    assign access       = {word_select_q, write_row_q, write_byte_q, wdata_i};
    assign rdata_o      = merge(block_rdata) | (rng_word & {32{rng_q}});
  end else begin : g_binary
    logic [Levels-1:0] block_d, block_q;
    logic [5:0]        index_q;

    always_comb begin
      block_d = '0;
      for (int b = 0; b < OwnBlocks; b++) block_d |= Levels'(b) & {Levels{hit[b]}};
    end

    always_ff @(posedge clk_i or negedge rst_ni) begin
      if (!rst_ni) begin
        block_q <= '0;
        index_q <= '0;
      end else if (req_i && !rng_hit) begin
        block_q <= block_d;
        index_q <= addr_i[7:2];
      end
    end

    function automatic logic [31:0] choose(logic [Leaves-1:0][31:0] tree);
      for (int level = 0; level < Levels; level++) begin
        for (int i = 0; i < Leaves >> (level + 1); i++) begin
          tree[i] = block_q[level] ? tree[2*i+1] : tree[2*i];
        end
      end
      return tree[0];
    endfunction

    assign block_select = Leaves'(1) << block_q;
    assign index        = index_q;
    assign access       = {BlockWords'(1) << index_q, 8'b0, write_byte_q, wdata_i};
    assign rdata_o      = rng_q ? rng_word : choose(block_rdata);
  end

  // An access enters one bank of blocks, so that it disturbs few gates however large the memory is.
  access_t bank_access[Banks];

  for (genvar k = 0; k < Banks; k++) begin : g_bank
    logic selected;

    assign selected       = Banks == 1 || block_select[k*BankBlocks+:BankBlocks] != '0;
    assign bank_access[k] = access & {$bits(access_t){selected}};
  end

  for (genvar b = 0; b < OwnBlocks; b++) begin : g_block
    assign hit[b] = addr_i[31:8] == block_addr_i[24*b+:24];

    data_block #(
      .OneHot(OneHot),
      .Halves(Halves)
    ) u_block (
      .clk_i,
      .select_i(block_select[b]),
      .access_i(bank_access[b/BankBlocks]),
      .index_i (index),
      .rdata_o (block_rdata[b])
    );
  end

  for (genvar b = OwnBlocks; b < Leaves; b++) begin : g_no_block
    assign hit[b]         = 1'b0;
    assign block_rdata[b] = '0;
  end

endmodule
