// The three-stage multiply pipe, which holds zeros when it is idle. Without Gated, it multiplies
// the operands of every instruction in pipe 0.
module swerv_multiplier import swerv_pkg::*; #(
  parameter bit Gated = 1'b1
) (
  input  logic                   clk_i,
  input  logic  [Pipes-1:0]      issue_i,
  input  logic  [Pipes-1:0][1:0] kind_i,  // mul, mulh, mulhsu, mulhu
  input  word_t [Pipes-1:0]      a_i,
  input  word_t [Pipes-1:0]      b_i,
  output word_t                  product_o  // three cycles later
);

  logic [1:0]  kind;
  word_t       a, b, excess_q;
  logic [63:0] product_q;
  logic        high_q;

  swerv_operand_register #(.Width(66), .Sources(Pipes)) u_operands (
    .clk_i,
    .take_i  ({issue_i[1], Gated ? issue_i[0] : !issue_i[1]}),
    .values_i({kind_i[1], a_i[1], b_i[1], kind_i[0], a_i[0], b_i[0]}),
    .value_o ({kind, a, b})
  );

  // Taking a negative factor as unsigned adds the other factor to the product's high word.
  always_ff @(posedge clk_i) begin
    product_q <= 64'(a) * 64'(b);
    excess_q  <= (b & {32{a[31] && ^kind}}) + (a & {32{b[31] && kind == 2'd1}});
    high_q    <= kind != '0;
    product_o <= high_q ? product_q[63:32] - excess_q : product_q[31:0];
  end

endmodule
