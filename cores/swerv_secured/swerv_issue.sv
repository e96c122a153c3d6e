// Decides which of the two instructions in the decode stage go on. No later stage ever stalls.
// An ebreak or a trap waits here until everything before it has finished.
module swerv_issue import swerv_pkg::*; (
  /* verilator lint_off UNUSEDSIGNAL */
  input  op_t   [Pipes-1:0]            ops_i,
  input  slot_t [Pipes-1:0][Depth-1:0] slots_i,
  /* verilator lint_on UNUSEDSIGNAL */
  input  logic                         flush_i,
  input  select_t                      pending_i,  // registers that the bus buffer will write
  input  logic                         accessing_i,
  input  logic                         divided_i,

  output logic  [Pipes-1:0]            issue_o,
  output logic                         divide_o,
  output logic                         fence_o,
  output logic                         halt_o,
  output logic                         trap_o
);

  logic [Pipes-1:0] ready, ends, accesses;
  logic [31:0]      pending;
  logic             in_flight, finished, depends, pairs, first;

  assign pending = {pending_i, 1'b0};

  function automatic logic among(register_t rd, register_t rs1, register_t rs2);
    return rd != '0 && (rd == rs1 || rd == rs2);
  endfunction

  for (genvar p = 0; p < Pipes; p++) begin : g_ready
    register_t rs1, rs2, rd;
    logic      waits;

    assign {rs1, rs2, rd} = {ops_i[p].rs1, ops_i[p].rs2, ops_i[p].rd};

    always_comb begin
      waits = pending[rs1] || pending[rs2] || pending[rd];
      for (int q = 0; q < Pipes; q++) begin
        for (int s = 0; s < 3; s++) begin
          waits |= (slots_i[q][s].load || (slots_i[q][s].multiply && s < 2)) &&
                   among(slots_i[q][s].rd, rs1, rs2);
          waits |= slots_i[q][s].load && among(slots_i[q][s].rd, rd, rd);
        end
      end
    end

    assign ready[p]    = ops_i[p].valid && !waits && !flush_i;
    assign ends[p]     = ops_i[p].ebreak || ops_i[p].ecall || ops_i[p].illegal;
    assign accesses[p] = ops_i[p].load || ops_i[p].store;
  end

  always_comb begin
    in_flight = accessing_i || pending_i != '0;
    for (int q = 0; q < Pipes; q++) begin
      for (int s = 0; s < Depth; s++) in_flight |= slots_i[q][s].valid;
    end
  end

  assign depends = among(ops_i[0].rd, ops_i[1].rs1, ops_i[1].rs2) ||
                   (ops_i[0].load && among(ops_i[0].rd, ops_i[1].rd, ops_i[1].rd));
  assign pairs   = !(depends || ops_i[0].branch || ops_i[0].jump || ops_i[0].divide ||
                     ends[1] || ops_i[1].fence || ops_i[1].divide ||
                     accesses == '1 || (ops_i[0].multiply && ops_i[1].multiply));

  assign first   = ready[0] && !ends[0] && !(ops_i[0].fence && accessing_i) &&
                   !(ops_i[0].divide && !divided_i);
  assign issue_o = {first && ready[1] && pairs, first};

  assign finished = ready[0] && !in_flight;
  assign divide_o = ready[0] && ops_i[0].divide;
  assign fence_o  = ready[0] && ops_i[0].fence && !accessing_i;
  assign halt_o   = finished && ops_i[0].ebreak;
  assign trap_o   = finished && (ops_i[0].ecall || ops_i[0].illegal);

endmodule
