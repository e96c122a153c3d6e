// Tells the test bench what each stage holds, what retires and what traps. Nothing here goes back
// into the core.
module swerv_tracker import swerv_pkg::*; (
  input  logic                         clk_i,
  input  logic                         rst_ni,

  /* verilator lint_off UNUSEDSIGNAL */
  input  op_t   [Pipes-1:0]            ops_i,
  input  slot_t [Pipes-1:0][Depth-1:0] slots_i,
  input  access_t                      command_i,
  /* verilator lint_on UNUSEDSIGNAL */
  input  logic                         decode_trap_i,
  input  logic                         access_i,  // in the load-store pipe's first stage
  input  logic                         replay_i,
  input  word_t                        access_pc_i,

  output word_t                        data_addr_o,
  output logic                         trap_o,
  output word_t                        trap_pc_o,
  output logic  [4:0]                  trap_cause_o,
  output logic  [Pipes-1:0]            retire_o,
  output word_t [Pipes-1:0]            retire_pc_o,
  output logic  [14:0]                 stage_valid_o,
  output word_t [14:0]                 stage_pc_o
);

  // The cycles after decode in which an access has its data on the bus, and a load is written.
  localparam int OnBus   = 5;
  localparam int Written = 7;

  logic  [Written:2] valid_q;
  word_t [Written:2] pcs_q;
  logic  [Pipes-1:0] bad_target;
  logic              replay_q;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {valid_q, pcs_q, replay_q, data_addr_o} <= '0;
    end else begin
      replay_q    <= access_i && replay_i;
      valid_q     <= {valid_q[Written-1:2], access_i || replay_q};
      pcs_q       <= {pcs_q[Written-1:2], replay_q ? pcs_q[2] : access_pc_i};
      data_addr_o <= {command_i.address, command_i.shape.second ? 2'b0 : command_i.shape.offset};
    end
  end

  for (genvar p = 0; p < Pipes; p++) begin : g_pipe
    assign bad_target[p]  = slots_i[p][Depth-1].bad_target;
    assign retire_o[p]    = slots_i[p][Depth-1].valid && !bad_target[p];
    assign retire_pc_o[p] = slots_i[p][Depth-1].pc;

    assign stage_valid_o[p] = ops_i[p].valid;
    assign stage_pc_o[p]    = ops_i[p].pc;

    for (genvar s = 0; s < Depth; s++) begin : g_stage
      assign stage_valid_o[Pipes*(s+1)+p] = slots_i[p][s].valid;
      assign stage_pc_o[Pipes*(s+1)+p]    = slots_i[p][s].pc;
    end
  end

  assign stage_valid_o[14:12] = {valid_q[Written], valid_q[OnBus], access_i};
  assign stage_pc_o[14:12]    = {pcs_q[Written], pcs_q[OnBus], access_pc_i};

  assign trap_o       = decode_trap_i || bad_target != '0;
  assign trap_pc_o    = decode_trap_i ? ops_i[0].pc : retire_pc_o[bad_target[1]];
  assign trap_cause_o = !decode_trap_i ? 5'd0 : ops_i[0].ecall ? 5'd11 : 5'd2;

endmodule
