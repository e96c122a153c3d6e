// The align stage, which keeps the two oldest instructions that have not issued in the decode stage.
// Nothing enters behind a fence, an ebreak or an instruction that traps.
module swerv_align import swerv_pkg::*; (
  input  logic                      clk_i,
  input  logic                      rst_ni,
  input  logic                      flush_i,

  input  logic      [Pipes-1:0]     valid_i,
  input  word_t     [Pipes-1:0]     instr_i,
  input  word_t     [Pipes-1:0]     pc_i,
  output logic      [1:0]           taken_o,

  input  logic      [Pipes-1:0]     issue_i,
  output op_t       [Pipes-1:0]     ops_o,
  output register_t [ReadPorts-1:0] next_reads_o  // the registers that the next cycle reads
);

  op_t  [Pipes-1:0] fresh, ops_d, ops_q;
  logic [Pipes-1:0] stays;
  logic             closed;

  for (genvar p = 0; p < Pipes; p++) begin : g_decoder
    swerv_decoder u_decoder (
      .instr_i(instr_i[p]),
      .pc_i   (pc_i[p]),
      .op_o   (fresh[p])
    );

    assign stays[p]             = ops_q[p].valid && !issue_i[p];
    assign next_reads_o[2*p+:2] = {ops_d[p].rs2, ops_d[p].rs1};
  end

  always_comb begin
    ops_d   = '0;
    taken_o = '0;
    if (stays[0])        ops_d[0] = ops_q[0];
    else if (stays[1])   ops_d[0] = ops_q[1];
    else if (valid_i[0]) {ops_d[0], taken_o} = {fresh[0], 2'd1};

    closed = ops_d[0].fence || ops_d[0].ebreak || ops_d[0].ecall || ops_d[0].illegal;
    if (stays == 2'b11)                            ops_d[1] = ops_q[1];
    else if (!closed && stays != '0 && valid_i[0]) {ops_d[1], taken_o} = {fresh[0], 2'd1};
    else if (!closed && stays == '0 && valid_i[1]) {ops_d[1], taken_o} = {fresh[1], 2'd2};

    if (flush_i) ops_d = '0;
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) ops_q <= '0;
    else         ops_q <= ops_d;
  end

  assign ops_o = ops_q;

endmodule
