// S-boxes side by side, on bytes that are grouped by share. They take six cycles.
module aes_sboxes #(
  parameter int Shares = 2,
  parameter int Bytes  = 1
) (
  input  logic                                       clk,
  input  logic [Shares-1:0][Bytes-1:0][7:0]          x_i,
  input  logic [Bytes-1:0][17*Shares*(Shares-1)-1:0] rnd_i,
  output logic [Shares-1:0][Bytes-1:0][7:0]          y_o
);

  for (genvar b = 0; b < Bytes; b++) begin : g_byte
    logic [Shares-1:0][7:0] x, y;

    for (genvar s = 0; s < Shares; s++) begin : g_share
      assign x[s]      = x_i[s][b];
      assign y_o[s][b] = y[s];
    end

    aes_sbox_hpc2 #(.Shares(Shares)) u_sbox (.clk, .x_s(x), .rnd(rnd_i[b]), .y_s(y));
  end

endmodule
