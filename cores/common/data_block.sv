// 64 words of data memory. Its inputs come from registers, through gates that such registers
// control.
//
// With OneHot, a word that is not selected reaches no gate but its own, and write data reaches one
// row of eight words. Without it, reads go through a tree of multiplexers.
module data_block import data_memory_pkg::*; #(
  parameter bit       OneHot = 1'b1,
  parameter bit [1:0] Halves = 2'b11  // whether it has the odd words, and the even ones
) (
  input  logic        clk_i,
  input  logic        select_i,
  input  access_t     access_i,
  input  logic [5:0]  index_i,  // of the word to read, without OneHot
  output logic [31:0] rdata_o
);

  localparam int Rows = BlockWords / RowWords;

  access_t                     access;
  logic [Rows-1:0][31:0]       row_wdata;
  logic [BlockWords-1:0][31:0] words;

  assign access = access_i & {$bits(access_t){select_i}};

  for (genvar r = 0; r < Rows; r++) begin : g_row
    assign row_wdata[r] = OneHot ? access.wdata & {32{access.write_row[r]}} : access.wdata;
  end

  for (genvar w = 0; w < BlockWords; w++) begin : g_word
    logic [31:0] word_q;
    logic [3:0]  byte_we;

    assign byte_we = access.write_byte & {4{access.word[w]}};

    always_ff @(posedge clk_i) begin
      for (int b = 0; b < 4; b++) begin
        word_q[8*b+:8] <= byte_we[b] ? row_wdata[w/RowWords][8*b+:8] : word_q[8*b+:8];
      end
    end
    assign words[w] = Halves[w%2] ? word_q : '0;
  end

  function automatic logic [31:0] read(logic [BlockWords-1:0] select, logic [5:0] index);
    logic [BlockWords-1:0][31:0] tree;
    for (int w = 0; w < BlockWords; w++) begin
      tree[w] = OneHot ? words[w] & {32{select[w]}} : words[w];
    end
    for (int level = 0; level < 6; level++) begin
      for (int i = 0; i < BlockWords >> (level + 1); i++) begin
        if (OneHot) tree[i] = tree[2*i] | tree[2*i+1];
        else        tree[i] = index[level] ? tree[2*i+1] : tree[2*i];
      end
    end
    return tree[0];
  endfunction

  assign rdata_o = read(access.word, index_i);

endmodule
