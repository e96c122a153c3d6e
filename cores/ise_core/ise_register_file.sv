// The even and the odd bank, each with two read ports and a write port. The banks share no gate.
module ise_register_file import ise_pkg::*; (
  input  logic                  clk_i,
  input  logic [1:0][1:0][15:0] read_i,   // [operand][bank], one-hot or zero
  output pair_t [1:0]           rdata_o,
  input  logic [31:1]           write_i,
  input  pair_t                 wdata_i
);

  word_t [1:0][15:0] banks;

  assign banks[0][0] = '0;

  for (genvar n = 1; n < 32; n++) begin : g_register
    word_t stored_q;

    // The same flops in the order that a program sees, for the labels.
    /* verilator lint_off UNUSEDSIGNAL */
    word_t value;
    /* verilator lint_on UNUSEDSIGNAL */

    always_ff @(posedge clk_i) stored_q <= write_i[n] ? wdata_i[n%2] : stored_q;

    assign banks[n%2][n/2] = stored_q;
    assign value           = bank_order(n % 2 == 1, stored_q);
  end

  function automatic word_t read(word_t [15:0] words, logic [15:0] select);
    word_t [15:0] tree;
    for (int i = 0; i < 16; i++) tree[i] = words[i] & {32{select[i]}};
    for (int width = 8; width > 0; width /= 2) begin
      for (int i = 0; i < width; i++) tree[i] = tree[2*i] | tree[2*i+1];
    end
    return tree[0];
  endfunction

  for (genvar operand = 0; operand < 2; operand++) begin : g_operand
    for (genvar bank = 0; bank < 2; bank++) begin : g_bank
      assign rdata_o[operand][bank] = read(banks[bank], read_i[operand][bank]);
    end
  end

endmodule
