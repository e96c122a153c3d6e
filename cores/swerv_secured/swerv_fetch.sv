// The two fetch stages and the queue behind them. Fetching goes straight on until it is redirected.
module swerv_fetch import swerv_pkg::*; (
  input  logic              clk_i,
  input  logic              rst_ni,
  input  word_t             boot_addr_i,

  output logic              instr_req_o,
  output word_t             instr_addr_o,
  input  logic [63:0]       instr_rdata_i,

  input  logic              flush_i,
  input  word_t             target_i,

  output logic  [Pipes-1:0] valid_o,  // the next two instructions
  output word_t [Pipes-1:0] instr_o,
  output word_t [Pipes-1:0] pc_o,
  input  logic  [1:0]       taken_i   // how many of them leave the queue
);

  word_t [7:0] queue_q;  // indexed by address
  word_t       head_q, target;
  logic [31:3] fetch_q, fetch;
  logic [5:2]  filled_q;  // the address behind the queue's last instruction
  logic [3:0]  waiting;
  logic [1:0]  line;
  logic        booted_q, arriving_q, restart;

  assign restart = flush_i || !booted_q;
  assign target  = booted_q ? target_i : boot_addr_i;
  assign fetch   = restart ? target[31:3] : fetch_q;
  assign waiting = filled_q - head_q[5:2];
  assign line    = fetch_q[4:3] - 2'd1;

  assign instr_req_o  = restart || 3'(fetch_q[5:3] - head_q[5:3]) < 3'd4;
  assign instr_addr_o = {fetch, 3'b0};

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {booted_q, arriving_q, fetch_q, head_q, filled_q} <= '0;
    end else begin
      booted_q   <= 1'b1;
      arriving_q <= instr_req_o;
      fetch_q    <= fetch + 29'(instr_req_o);
      head_q     <= restart ? target : head_q + 32'({taken_i, 2'b0});
      if (restart)         filled_q <= target[5:2];
      else if (arriving_q) filled_q <= {fetch_q[5:3], 1'b0};
    end
  end

  for (genvar i = 0; i < 4; i++) begin : g_line
    always_ff @(posedge clk_i) begin
      if (arriving_q && line == 2'(i)) queue_q[2*i+:2] <= instr_rdata_i;
    end
  end

  for (genvar p = 0; p < Pipes; p++) begin : g_head
    assign valid_o[p] = waiting > 4'(p);
    assign pc_o[p]    = head_q + 32'(4 * p);
    assign instr_o[p] = queue_q[pc_o[p][4:2]];
  end

endmodule
