// Resolves a branch or jump in the first execute stage, and redirects the fetch from the second.
// Nothing is predicted, so up to four instructions behind a taken one have read their operands.
//
// An access across a word's end redirects too, to the instruction behind it. That frees the
// load-store pipe for its second part.
module swerv_branch_unit import swerv_pkg::*; (
  input  logic              clk_i,
  input  logic              rst_ni,

  input  logic  [Pipes-1:0] issue_i,
  /* verilator lint_off UNUSEDSIGNAL */
  input  op_t   [Pipes-1:0] ops_i,
  /* verilator lint_on UNUSEDSIGNAL */
  input  word_t [Pipes-1:0] a_i,
  input  word_t [Pipes-1:0] b_i,

  input  logic  [Pipes-1:0] replay_i,
  input  word_t             replay_pc_i,

  output logic  [Pipes-1:0] bad_target_o,
  output logic              flush_o,
  output logic              flush_partner_o,  // pipe 1's second execute stage goes as well
  output word_t             target_o
);

  typedef struct packed {
    logic       branch;
    logic       jump;
    logic       pipe;
    logic [2:0] funct3;
    word_t      pc;
    word_t      offset;
    word_t      a;
    word_t      b;
  } transfer_t;

  transfer_t [Pipes-1:0] decoded;
  transfer_t             transfer;
  logic      [Pipes-1:0] take;
  word_t                 base, target;
  logic                  less, holds, taken;

  for (genvar p = 0; p < Pipes; p++) begin : g_pipe
    assign take[p]    = issue_i[p] && (ops_i[p].branch || ops_i[p].jump);
    assign decoded[p] = {
      ops_i[p].branch, ops_i[p].jump, 1'(p), ops_i[p].funct3, ops_i[p].pc, ops_i[p].immediate,
      a_i[p], b_i[p]
    };
    assign bad_target_o[p] = taken && target[1] && transfer.pipe == 1'(p);
  end

  swerv_operand_register #(.Width($bits(transfer_t)), .Sources(Pipes)) u_operands (
    .clk_i,
    .take_i  (take),
    .values_i(decoded),
    .value_o (transfer)
  );

  assign less   = (transfer.a < transfer.b) ^ (!transfer.funct3[1] && transfer.a[31] != transfer.b[31]);
  assign holds  = transfer.funct3[0] ^ (transfer.funct3[2] ? less : transfer.a == transfer.b);
  assign taken  = transfer.jump || (transfer.branch && holds);
  assign base   = transfer.jump && !transfer.funct3[0] ? transfer.a : transfer.pc;
  assign target = (base + transfer.offset) & ~32'd1;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {flush_o, flush_partner_o, target_o} <= '0;
    end else begin
      flush_o         <= !flush_o && (taken || replay_i != '0);
      flush_partner_o <= !flush_o && replay_i[0];
      target_o        <= replay_i != '0 ? replay_pc_i + 32'd4 : target;
    end
  end

endmodule
