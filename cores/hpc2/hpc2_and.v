// The HPC2 AND of Cassiers, Gregoire, Levi and Standaert. Bit i of a port is share i.
//
// b and rnd arrive in cycle 0 and a in cycle 1, and c = a & b is valid in cycle 2.
module hpc2_and #(
  parameter Shares = 2
) (
  input  wire                           clk,
  input  wire [Shares-1:0]              a,
  input  wire [Shares-1:0]              b,
  input  wire [Shares*(Shares-1)/2-1:0] rnd,
  output wire [Shares-1:0]              c
);

  // These names mark a leaf gadget for `coco verify-circuit --compose`.
  wire [Shares-1:0]              pini_in_a = a;
  wire [Shares-1:0]              pini_in_b = b;
  wire [Shares*(Shares-1)/2-1:0] pini_rnd  = rnd;
  wire [Shares-1:0]              pini_out;

  assign c = pini_out;

  reg [Shares*(Shares-1)/2-1:0] rnd_q;
  reg [Shares-1:0]              b_q, own_q;

  always @(posedge clk) begin
    rnd_q <= pini_rnd;
    b_q   <= pini_in_b;
    own_q <= pini_in_a & b_q;
  end

  genvar i, j;
  generate
    for (i = 0; i < Shares; i = i + 1) begin : g_share
      wire [Shares-1:0] terms;

      for (j = 0; j < Shares; j = j + 1) begin : g_term
        if (j == i) begin : g_own
          assign terms[j] = own_q[i];
        end else begin : g_cross
          localparam Pair = i < j ? j * (j - 1) / 2 + i : i * (i - 1) / 2 + j;

          reg masked_q, u_q, v_q;

          always @(posedge clk) begin
            masked_q <= pini_in_b[j] ^ pini_rnd[Pair];
            u_q      <= ~pini_in_a[i] & rnd_q[Pair];
            v_q      <= pini_in_a[i] & masked_q;
          end
          assign terms[j] = u_q ^ v_q;
        end
      end
      assign pini_out[i] = ^terms;
    end
  endgenerate

endmodule
