// A Kogge-Stone adder on Boolean sharings. The first cycle registers the operands' XOR and AND, and
// each of five more doubles the carries' reach. All its registers are zero between additions.
//
// A cross term's gate sees its mask of the cycle before, and the propagate bit which that mask hid.
// So every step refreshes the propagate word with a second mask.
module ise_masked_adder import ise_pkg::*; #(
  parameter bit ClassC = 1'b1
) (
  input  logic  clk_i,
  input  logic  rst_ni,
  input  logic  flush_i,

  input  logic  start_i,
  input  logic  invert_i,   // the sum
  input  logic  convert_i,  // y is (0, t): spend a seventh cycle, and give the arithmetic sharing (sum, t)
  input  pair_t x_i,
  input  pair_t y_i,
  input  pair_t and_i,

  input  pair_t gadget_masks_i,
  input  word_t refresh_i,

  output logic  busy_o,
  output logic  sum_ready_o,
  output pair_t result_o
);

  localparam int Steps = 5;

  logic [Steps-1:0] step_d, step_q;  // one-hot
  logic             running_q, continues_q, invert_q, convert_q, to_convert_q, converted_q, converts;

  assign step_d   = {step_q[Steps-2:0], start_i && !flush_i};
  assign converts = ClassC && convert_q;
  assign busy_o   = start_i || continues_q || to_convert_q;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {step_q, running_q, continues_q, invert_q, convert_q} <= '0;
      {sum_ready_o, to_convert_q, converted_q}              <= '0;
    end else begin
      step_q       <= step_d;
      running_q    <= step_d != '0;
      continues_q  <= step_d[Steps-2:0] != '0;
      invert_q     <= start_i ? invert_i : invert_q;
      convert_q    <= start_i ? convert_i : convert_q;
      sum_ready_o  <= step_d[Steps-1] && !converts;
      to_convert_q <= step_d[Steps-1] && converts;
      converted_q  <= to_convert_q;
    end
  end

  pair_t propagate_q, generate_q, half_sum_q;
  pair_t lower_propagate, lower_generate, propagated, carried, carries, sum, boolean_result, arithmetic_result;
  word_t refresh;

  always_comb begin
    {lower_propagate, lower_generate} = '0;
    for (int s = 0; s < 2; s++) begin
      for (int k = 0; k < Steps; k++) begin
        lower_generate[s] |= (generate_q[s] << (1 << k)) & {32{step_q[k]}};
        if (k < Steps - 1) lower_propagate[s] |= (propagate_q[s] << (1 << k)) & {32{step_q[k]}};
      end
    end
  end

  ise_dom_product u_propagate (
    .clk_i,
    .x_i     (propagate_q),
    .y_i     (lower_propagate),
    .mask_i  (gadget_masks_i[0] & {32{continues_q}}),
    .result_o(propagated)
  );

  ise_dom_product u_generate (
    .clk_i,
    .x_i     (propagate_q),
    .y_i     (lower_generate),
    .mask_i  (gadget_masks_i[1] & {32{running_q}}),
    .result_o(carried)
  );

  assign carries = generate_q ^ carried;
  assign refresh = refresh_i & {32{start_i || continues_q}};

  for (genvar s = 0; s < 2; s++) begin : g_share
    word_t first_propagate;

    assign first_propagate = (x_i[s] & {32{start_i}}) ^ (y_i[s] & {32{start_i}});

    always_ff @(posedge clk_i) begin
      propagate_q[s] <= (first_propagate | (propagated[s] & {32{continues_q}})) ^ refresh;
      generate_q[s]  <= (and_i[s] & {32{start_i}}) | (carries[s] & {32{continues_q}});
      half_sum_q[s]  <= step_q[0] ? propagate_q[s] : half_sum_q[s] & {32{continues_q}};
    end

    assign sum[s]            = half_sum_q[s] ^ (carries[s] << 1);
    assign boolean_result[s] = (sum[s] ^ {32{s == 1 && invert_q}}) & {32{sum_ready_o}};
  end

  if (ClassC) begin : g_conversion
    // The shares of x + t may meet only once they are registered, in flops that hold nothing else.
    pair_t sum_q;
    word_t mask_q;

    always_ff @(posedge clk_i) begin
      sum_q  <= sum & {64{to_convert_q}};
      mask_q <= (y_i[1] & {32{convert_i}}) | (mask_q & {32{running_q}});
    end

    assign arithmetic_result = {mask_q & {32{converted_q}}, sum_q[0] ^ sum_q[1]};
  end else begin : g_no_conversion
    logic unused_converted;

    assign unused_converted  = converted_q;
    assign arithmetic_result = '0;
  end

  assign result_o = boolean_result | arithmetic_result;

endmodule
