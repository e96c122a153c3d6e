// The operations that work on each share alone. Each lane has one of these units.
module ise_share_unit import ise_pkg::*; #(
  parameter bit ClassB = 1'b1,
  parameter bit ClassA = 1'b1,
  parameter bit ClassF = 1'b1
) (
  /* verilator lint_off UNUSEDSIGNAL */
  input  mask_op_t    op_i,
  /* verilator lint_on UNUSEDSIGNAL */
  input  word_t       x_i,
  input  word_t       y_i,
  input  logic [63:0] matrix_i,
  input  word_t       fill_i,  // the bits that a shift vacates
  input  word_t       mask_i,
  output word_t       result_o
);

  localparam logic [63:0] Squares = 64'h9a_ab_6c_1b_40_10_04_01;

  word_t xored, rotated, addend, sum, squared, mapped;
  logic  unused_carry_in;

  assign xored = (x_i & {32{op_i.bit_xor}}) ^ (y_i & {32{op_i.bit_xor}});

  always_comb begin
    rotated = x_i & {32{op_i.rotate}};
    for (int level = 0; level < 5; level++) begin
      if (op_i.rotation[level]) rotated = 32'({2{rotated}} >> (1 << level));
    end
  end

  assign addend = ((y_i & {32{op_i.arithmetic}}) | (mask_i & {32{op_i.add_mask}})) ^ {32{op_i.subtract}};
  assign {sum, unused_carry_in} = {x_i & {32{op_i.arithmetic}}, op_i.subtract} + {addend, op_i.subtract};

  assign squared = byte_map(Squares, x_i & {32{op_i.square}});
  assign mapped  = byte_map(matrix_i, x_i & {32{op_i.affine}});

  assign result_o = (ClassA ? sum : '0)
                  | (ClassF ? squared | mapped : '0)
                  | (ClassB ? (rotated & ~fill_i) | xored : '0);

endmodule
