// Ibex's multiplier, with an accumulator that is cleared when a product is complete.
module secured_multiplier import ibex_pkg::*; (
  input  logic        clk_i,
  input  logic        rst_ni,
  input  logic        enable_i,
  input  logic [1:0]  kind_i,  // mul, mulh, mulhsu, mulhu
  input  logic [31:0] a_i,
  input  logic [31:0] b_i,
  output logic [31:0] result_o,
  output logic        done_o
);

  logic [33:0] accumulator_q;
  logic [33:0] state[2], next_state[2];
  logic [31:0] product;
  logic [1:0]  kind;

  assign kind  = kind_i & {2{enable_i}};
  assign state = '{accumulator_q, '0};

  // Its divider stays off and unconnected, because that keeps operands for ever.
  /* verilator lint_off PINMISSING */
  ibex_multdiv_fast u_multiplier (
    .clk_i,
    .rst_ni,
    .mult_en_i         (enable_i),
    .mult_sel_i        (enable_i),
    .operator_i        (kind == 2'd0 ? MD_OP_MULL : MD_OP_MULH),
    .signed_mode_i     ({kind == 2'd1, kind == 2'd1 || kind == 2'd2}),
    .op_a_i            (a_i),
    .op_b_i            (b_i),
    .imd_val_q_i       (state),
    .imd_val_d_o       (next_state),
    .multdiv_ready_id_i(1'b1),
    .multdiv_result_o  (product),
    .valid_o           (done_o),
    .div_en_i          (1'b0),
    .div_sel_i         (1'b0),
    .alu_adder_ext_i   ('0),
    .alu_adder_i       ('0),
    .equal_to_zero_i   (1'b0),
    .data_ind_timing_i (1'b0)
  );
  /* verilator lint_on PINMISSING */

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      accumulator_q <= '0;
    end else begin
      accumulator_q <= next_state[0] & {34{enable_i && !done_o}};
    end
  end

  assign result_o = product & {32{enable_i}};

endmodule
