// Divides while the instruction waits in the decode stage, and hands the result to pipe 0 as it
// issues. Without Gated, the idle divider takes the operands of every instruction in that pipe.
module swerv_divider import swerv_pkg::*; #(
  parameter bit Gated = 1'b1
) (
  input  logic       clk_i,
  input  logic       rst_ni,
  input  logic       request_i,
  input  logic [1:0] kind_i,
  input  word_t      a_i,
  input  word_t      b_i,
  output logic       done_o,
  output word_t      result_o  // in the cycle after done_o, and otherwise zero
);

  logic       busy_d, busy_q, done;
  logic [1:0] kind;
  word_t      a, b, result;

  assign done_o = busy_q && done;
  assign busy_d = request_i && !done_o;

  swerv_operand_register #(.Width(66), .Sources(2)) u_operands (
    .clk_i,
    .take_i  ({busy_q && busy_d, !busy_q && (request_i || !Gated)}),
    .values_i({kind, a, b, kind_i, a_i, b_i}),
    .value_o ({kind, a, b})
  );

  secured_divider u_divider (
    .clk_i,
    .rst_ni,
    .enable_i(busy_q),
    .kind_i  (kind),
    .a_i     (a),
    .b_i     (b),
    .result_o(result),
    .done_o  (done)
  );

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {busy_q, result_o} <= '0;
    end else begin
      busy_q   <= busy_d;
      result_o <= result & {32{done_o}};
    end
  end

endmodule
