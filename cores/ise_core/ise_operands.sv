// Forwarding, and the operand registers behind it.
//
// A forwarding gate that opens or closes shows its neighbours' values too, so the lanes stay apart up
// to these registers. Each unit in which they meet has registers of its own, which are zero unless
// it is in use. It therefore sees the operands of its own instructions only.
module ise_operands import ise_pkg::*; (
  input  logic               clk_i,

  /* verilator lint_off UNUSEDSIGNAL */
  input  source_t [1:0][1:0] sources_i,  // [operand][bank]
  /* verilator lint_on UNUSEDSIGNAL */
  input  pair_t   [1:0]      stored_i,
  input  pair_t              execute_i,
  input  pair_t              memory_i,
  input  pair_t              writeback_i,

  input  takes_t             takes_i,
  input  logic               hold_i,     // keeps the base operands
  output operands_t          operands_o
);

  pair_t [1:0] read, base_q, shares_q, factors_q;
  pair_t       matrix_q, unmask_q;

  for (genvar bank = 0; bank < 2; bank++) begin : g_bank
    for (genvar n = 0; n < 2; n++) begin : g_operand
      assign read[n][bank] = stored_i[n][bank]
                           | (writeback_i[bank] & {32{sources_i[n][bank].writeback}})
                           | (memory_i[bank] & {32{sources_i[n][bank].memory}})
                           | (execute_i[bank] & {32{sources_i[n][bank].execute}});

      always_ff @(posedge clk_i) begin
        base_q[n][bank]    <= hold_i ? base_q[n][bank] : read[n][bank] & {32{takes_i.base}};
        shares_q[n][bank]  <= read[n][bank] & {32{takes_i.shares}};
        factors_q[n][bank] <= read[n][bank] & {32{takes_i.factors}};
      end

      assign operands_o.shares[n][bank]  = bank_order(bank == 1, shares_q[n][bank]);
      assign operands_o.factors[n][bank] = bank_order(bank == 1, factors_q[n][bank]);
    end

    always_ff @(posedge clk_i) begin
      matrix_q[bank] <= read[1][bank] & {32{takes_i.matrix}};
      unmask_q[bank] <= read[0][bank] & {32{takes_i.unmask}};
    end

    assign operands_o.matrix[bank] = bank_order(bank == 1, matrix_q[bank]);
    assign operands_o.unmask[bank] = bank_order(bank == 1, unmask_q[bank]);
  end

  for (genvar n = 0; n < 2; n++) begin : g_base
    assign operands_o.base[n] = base_q[n][0] | bank_order(1'b1, base_q[n][1]);
  end

endmodule
