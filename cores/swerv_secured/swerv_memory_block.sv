// 32 doublewords of data memory. Write data reaches one row of eight. With OneHot, a doubleword that
// is not selected reaches no gate but its own. Without it, reads go through a tree of multiplexers.
module swerv_memory_block import swerv_pkg::*; #(
  parameter bit OneHot = 1'b1
) (
  input  logic                  clk_i,
  input  logic                  select_i,  // for writing: the block reads whether selected or not
  input  write_t                write_i,
  input  logic [BlockWords-1:0] read_i,
  input  logic [4:0]            index_i,   // in place of read_i, without OneHot
  output logic [63:0]           rdata_o
);

  write_t                      write;
  logic [BlockWords-1:0][63:0] words;

  assign write = write_i & {$bits(write_t){select_i}};

  for (genvar w = 0; w < BlockWords; w++) begin : g_word
    logic [63:0] word_q, wdata;
    logic [7:0]  bytes;

    assign wdata = write.data & {64{write.row[w/RowWords]}};
    assign bytes = write.bytes & {8{write.row[w/RowWords] && write.column[w%RowWords]}};

    always_ff @(posedge clk_i) begin
      for (int b = 0; b < 8; b++) word_q[8*b+:8] <= bytes[b] ? wdata[8*b+:8] : word_q[8*b+:8];
    end
    assign words[w] = word_q;
  end

  function automatic logic [63:0] read(logic [BlockWords-1:0] select, logic [4:0] index);
    logic [BlockWords-1:0][63:0] tree;
    for (int w = 0; w < BlockWords; w++) tree[w] = OneHot ? words[w] & {64{select[w]}} : words[w];
    for (int level = 0; level < 5; level++) begin
      for (int i = 0; i < BlockWords >> (level + 1); i++) begin
        if (OneHot) tree[i] = tree[2*i] | tree[2*i+1];
        else        tree[i] = index[level] ? tree[2*i+1] : tree[2*i];
      end
    end
    return tree[0];
  endfunction

  assign rdata_o = read(read_i, index_i);

endmodule
