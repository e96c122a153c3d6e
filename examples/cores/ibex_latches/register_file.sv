// Puts Ibex's latch register file where the `ibex` core expects the one made of flops.
module ibex_register_file_ff (
  input  logic        clk_i,
  input  logic        rst_ni,
  input  logic        test_en_i,
  input  logic        dummy_instr_id_i,
  input  logic        dummy_instr_wb_i,
  input  logic [4:0]  raddr_a_i,
  output logic [31:0] rdata_a_o,
  input  logic [4:0]  raddr_b_i,
  output logic [31:0] rdata_b_o,
  input  logic [4:0]  waddr_a_i,
  input  logic [31:0] wdata_a_i,
  input  logic        we_a_i,
  output logic        err_o
);

  ibex_register_file_latch u_latches (.*);

endmodule
