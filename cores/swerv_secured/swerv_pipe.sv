// One pipe's instructions and results, from the first execute stage to writeback. A bubble, a
// squashed instruction and one without a result all carry zeros.
module swerv_pipe import swerv_pkg::*; (
  input  logic              clk_i,
  input  logic              rst_ni,

  input  slot_t             issued_i,
  input  logic  [1:0]       squash_i,      // the first and the second execute stage
  input  logic              bad_target_i,  // in the first
  input  word_t             result_i,      // in the first
  input  word_t             product_i,     // in the third

  output slot_t [Depth-1:0] slots_o,
  output word_t [Depth-1:0] results_o
);

  slot_t [Depth-1:0] slots_d, slots_q;
  word_t [Depth-1:1] results_d, results;
  word_t             product;

  assign product   = product_i & {32{slots_q[2].multiply}};
  assign slots_o   = slots_q;
  assign results_o = {results[4:3], results[2] | product, results[1], result_i};

  always_comb begin
    slots_d   = {slots_q[Depth-2:0], issued_i};
    results_d = results_o[Depth-2:0];

    slots_d[1].bad_target = bad_target_i;
    for (int s = 1; s < 3; s++) begin
      slots_d[s]   &= {$bits(slot_t){!squash_i[s-1]}};
      results_d[s] &= {32{!squash_i[s-1]}};
    end
    // From here on, the bus buffer answers for a load's register.
    if (slots_q[2].load) slots_d[3].rd = '0;
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) slots_q <= '0;
    else         slots_q <= slots_d;
  end

  for (genvar s = 1; s < Depth; s++) begin : g_stage
    word_t result_q;

    always_ff @(posedge clk_i) result_q <= results_d[s];
    assign results[s] = result_q;
  end

endmodule
