// A domain-oriented AND of two bytes, each in two shares. The product is ready after one cycle.
module dom_and #(
  parameter W = 8
) (
  input          clk,
  input          rst_n,
  input  [W-1:0] a0, a1, b0, b1, r,
  output [W-1:0] y0, y1
);

  reg [W-1:0] cross0_q, cross1_q;

  always @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      cross0_q <= 0;
      cross1_q <= 0;
    end else begin
      cross0_q <= (a0 & b1) ^ r;
      cross1_q <= (a1 & b0) ^ r;
    end
  end

  assign y0 = (a0 & b0) ^ cross0_q;
  assign y1 = (a1 & b1) ^ cross1_q;

endmodule
