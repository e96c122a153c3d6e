// Executes the masking extension. A share crosses to the other lane only through a masked register.
//
// A gadget's own masks stay in sight for a cycle, beside the operands of the next instruction. Its
// result is therefore refreshed with another word, so that it can be forwarded into the same gadget.
module ise_masked_alu import ise_pkg::*; #(
  parameter bit ClassC    = 1'b1,
  parameter bit ClassB    = 1'b1,
  parameter bit ClassA    = 1'b1,
  parameter bit ClassF    = 1'b1,
  parameter bit RepairAnd = 1'b1
) (
  // What is used of these depends on the classes.
  /* verilator lint_off UNUSEDSIGNAL */
  input  logic      clk_i,
  input  logic      rst_ni,
  input  logic      flush_i,
  input  mask_op_t  op_i,
  input  operands_t operands_i,
  input  random_t   random_i,
  /* verilator lint_on UNUSEDSIGNAL */

  output logic      busy_o,
  output pair_t     result_o
);

  pair_t x, y, linear, anded, added, multiplied;
  word_t unwrapped, fill;
  logic  sum_ready;

  assign x[0] = operands_i.shares[0][0] | (operands_i.base[0] & {32{op_i.from_base}});
  assign x[1] = operands_i.shares[0][1] ^ {32{op_i.invert_x}};
  assign y[0] = operands_i.shares[1][0];
  assign y[1] = (operands_i.shares[1][1] ^ {32{op_i.invert_y}})
              | (random_i.conversion & {32{ClassC && op_i.to_arithmetic}});

  assign unwrapped = '1 >> op_i.rotation;
  assign fill      = (unwrapped & {32{op_i.fill_low}}) | (~unwrapped & {32{op_i.fill_high}});

  if (ClassB || ClassC) begin : g_boolean
    pair_t product;

    ise_masked_and #(.Repaired(RepairAnd)) u_and (
      .clk_i,
      .enable_i(op_i.bit_and),
      .x_i     (x),
      .y_i     (y),
      .random_i(random_i.gadget),
      .result_o(product)
    );

    assign anded = (product ^ {{32{op_i.invert_y}}, 32'b0}) & {64{ClassB && op_i.keep_and}};

    ise_masked_adder #(.ClassC(ClassC)) u_adder (
      .clk_i,
      .rst_ni,
      .flush_i,
      .start_i       (op_i.start_adder),
      .invert_i      (op_i.invert_x),
      .convert_i     (op_i.to_arithmetic),
      .x_i           (x),
      .y_i           (y),
      .and_i         (product),
      .gadget_masks_i(random_i.gadget),
      .refresh_i     (random_i.refresh),
      .busy_o,
      .sum_ready_o   (sum_ready),
      .result_o      (added)
    );
  end else begin : g_no_boolean
    assign {anded, added, busy_o, sum_ready} = '0;
  end

  if (ClassF) begin : g_field
    ise_dom_product #(.Field(1'b1)) u_field_multiplier (
      .clk_i,
      .x_i     (operands_i.factors[0]),
      .y_i     (operands_i.factors[1]),
      .mask_i  (random_i.gadget[0] & {32{op_i.multiply}}),
      .result_o(multiplied)
    );
  end else begin : g_no_field
    assign multiplied = '0;
  end

  for (genvar s = 0; s < 2; s++) begin : g_share
    word_t refreshed_bits;

    ise_share_unit #(.ClassB(ClassB), .ClassA(ClassA), .ClassF(ClassF)) u_share_unit (
      .op_i,
      .x_i     (x[s]),
      .y_i     (y[s]),
      .matrix_i(operands_i.matrix),
      .fill_i  (fill),
      .mask_i  (random_i.refresh),
      .result_o(linear[s])
    );

    assign refreshed_bits = {32{op_i.refresh[s] || sum_ready}} | (ClassB ? fill : '0);
    assign result_o[s]    = ((linear[s] | multiplied[s]) | (anded[s] | added[s]))
                          ^ (random_i.refresh & refreshed_bits);
  end

endmodule
