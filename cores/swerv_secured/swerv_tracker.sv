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
  input  logic  [Pipes-1:0]            issue_i,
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
  output logic  [18:0]                 stage_valid_o,
  output word_t [18:0]                 stage_pc_o
);

  // The steps of an access, in cycles after decode.
  localparam int Allocate = 3;
  localparam int Command  = 4;
  localparam int OnBus    = 5;
  localparam int Complete = 6;
  localparam int Written  = 7;

  logic  [Written:2] valid_q;
  word_t [Written:2] pcs_q;
  logic  [Pipes-1:0] bad_target, issues_access;
  logic              replay_q, load_on_bus_q;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {valid_q, pcs_q, replay_q, load_on_bus_q, data_addr_o} <= '0;
    end else begin
      load_on_bus_q <= command_i.load;
      replay_q      <= access_i && replay_i;
      valid_q       <= {valid_q[Written-1:2], access_i || replay_q};
      pcs_q         <= {pcs_q[Written-1:2], replay_q ? pcs_q[2] : access_pc_i};
      data_addr_o   <= {command_i.address, command_i.shape.second ? 2'b0 : command_i.shape.offset};
    end
  end

  for (genvar p = 0; p < Pipes; p++) begin : g_pipe
    assign bad_target[p]  = slots_i[p][Depth-1].bad_target;
    assign retire_o[p]    = slots_i[p][Depth-1].valid && !bad_target[p];
    assign retire_pc_o[p] = slots_i[p][Depth-1].pc;

    assign stage_valid_o[p] = ops_i[p].valid;
    assign stage_pc_o[p]    = ops_i[p].pc;
    assign issues_access[p] = issue_i[p] && (ops_i[p].load || ops_i[p].store);

    for (genvar s = 0; s < Depth; s++) begin : g_stage
      assign stage_valid_o[Pipes*(s+1)+p] = slots_i[p][s].valid;
      assign stage_pc_o[Pipes*(s+1)+p]    = slots_i[p][s].pc;
    end
  end

  assign stage_valid_o[13:12] = {access_i, issues_access != '0};
  assign stage_pc_o[13:12]    = {access_pc_i, ops_i[issues_access[1]].pc};

  // An entry of the bus buffer gets a load's data from the bus, and a store's as it is allocated.
  assign stage_valid_o[14] = load_on_bus_q || valid_q[Allocate];
  assign stage_pc_o[14]    = load_on_bus_q ? pcs_q[OnBus] : pcs_q[Allocate];

  assign stage_valid_o[18:15] = {valid_q[Written], valid_q[Complete], valid_q[OnBus], valid_q[Command]};
  assign stage_pc_o[18:15]    = {pcs_q[Written], pcs_q[Complete], pcs_q[OnBus], pcs_q[Command]};

  assign trap_o       = decode_trap_i || bad_target != '0;
  assign trap_pc_o    = decode_trap_i ? ops_i[0].pc : retire_pc_o[bad_target[1]];
  assign trap_cause_o = !decode_trap_i ? 5'd0 : ops_i[0].ecall ? 5'd11 : 5'd2;

endmodule
