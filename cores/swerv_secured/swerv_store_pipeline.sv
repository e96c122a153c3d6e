// Carries a store's data to the bus buffer, and turns it to its place in the word. Only a store
// updates these registers, so its data stays until the next store.
module swerv_store_pipeline import swerv_pkg::*; (
  input  logic       clk_i,
  input  logic [1:0] store_i,   // a store is in the first, and in the second stage
  input  logic [1:0] offset_i,  // of the access in the second
  input  word_t      data_i,    // in the first
  output word_t      data_o     // in the third
);

  word_t      second_q, third_q, by_byte, by_half;
  logic [1:0] offset;

  assign offset  = offset_i & {2{store_i[1]}};
  assign by_byte = offset[0] ? {second_q[23:0], second_q[31:24]} : second_q;
  assign by_half = offset[1] ? {by_byte[15:0], by_byte[31:16]} : by_byte;

  always_ff @(posedge clk_i) begin
    second_q <= store_i[0] ? data_i : second_q;
    third_q  <= store_i[1] ? by_half : third_q;
  end

  assign data_o = third_q;

endmodule
