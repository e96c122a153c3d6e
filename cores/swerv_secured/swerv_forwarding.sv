// One operand's bypass: the youngest result for its register in either pipe, or else the register
// file's value. The selects are compared in the same cycle, so they glitch. That is left as it is.
module swerv_forwarding import swerv_pkg::*; (
  input  register_t                        rs_i,
  input  word_t                            stored_i,
  input  register_t [Pipes-1:0][Depth-1:0] rds_i,
  input  word_t     [Pipes-1:0][Depth-1:0] results_i,
  output word_t                            operand_o
);

  always_comb begin
    operand_o = stored_i;
    for (int s = Depth - 1; s >= 0; s--) begin
      for (int p = 0; p < Pipes; p++) begin
        operand_o = rs_i != '0 && rs_i == rds_i[p][s] ? results_i[p][s] : operand_o;
      end
    end
  end

endmodule
