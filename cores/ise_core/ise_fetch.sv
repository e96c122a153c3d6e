// The fetch stage. It also decodes, so that every select of the data path can come from a flop.
module ise_fetch import ise_pkg::*; #(
  parameter bit ClassC = 1'b1,
  parameter bit ClassB = 1'b1,
  parameter bit ClassA = 1'b1,
  parameter bit ClassF = 1'b1
) (
  input  logic  clk_i,
  input  logic  rst_ni,
  input  word_t boot_addr_i,

  input  logic  advance_i,  // otherwise the same word is fetched again
  input  logic  redirect_i,
  input  word_t target_i,

  output word_t instr_addr_o,
  input  word_t instr_rdata_i,
  output op_t   op_o
);

  localparam word_t BootOffset = 32'h80;

  word_t pc_q;
  logic  valid_q;

  always_comb begin
    if (!valid_q)        instr_addr_o = boot_addr_i | BootOffset;
    else if (redirect_i) instr_addr_o = target_i;
    else                 instr_addr_o = advance_i ? pc_q + 32'd4 : pc_q;
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) {valid_q, pc_q} <= '0;
    else         {valid_q, pc_q} <= {1'b1, instr_addr_o};
  end

  op_t  base_op, mask_op;
  logic is_base, is_mask;

  ise_base_decoder u_base_decoder (.instr_i(instr_rdata_i), .op_o(base_op), .legal_o(is_base));

  ise_mask_decoder #(
    .ClassC(ClassC), .ClassB(ClassB), .ClassA(ClassA), .ClassF(ClassF)
  ) u_mask_decoder (.instr_i(instr_rdata_i), .op_o(mask_op), .legal_o(is_mask));

  always_comb begin
    op_o              = (base_op & {$bits(op_t){is_base}}) | (mask_op & {$bits(op_t){is_mask}});
    op_o.stop.illegal = !is_base && !is_mask;
    op_o.slot.valid   = 1'b1;
    op_o.slot.pc      = pc_q;
    if (!valid_q) op_o = '0;
  end

endmodule
