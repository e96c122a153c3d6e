// The register file's third write port. Its enable comes out of the bus buffer and may glitch. With
// Gated, loaded data reaches only the registers that have a load pending. Without it, it reaches all.
module swerv_load_port import swerv_pkg::*; #(
  parameter bit Gated = 1'b1
) (
  input  logic         clk_i,
  input  logic         rst_ni,

  input  register_t    reserve_i,  // of the load that enters the bus buffer
  output select_t      pending_o,

  input  logic         write_i,
  input  register_t    rd_i,
  input  word_t        data_i,

  input  word_t [31:1] values_i,
  output word_t [31:1] values_o
);

  select_t pending_q, written;

  assign written   = select_of(rd_i) & {31{write_i}};
  assign pending_o = pending_q;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) pending_q <= '0;
    else         pending_q <= (pending_q & ~written) | select_of(reserve_i);
  end

  for (genvar n = 1; n < 32; n++) begin : g_register
    word_t data;

    assign data        = data_i & {32{pending_q[n] || !Gated}};
    assign values_o[n] = written[n] ? data : values_i[n];
  end

endmodule
