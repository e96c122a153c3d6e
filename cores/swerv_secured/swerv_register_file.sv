// The registers x1 to x31, with four read ports and a write port for each pipe. With gating, each
// port has a registered one-hot select. Without it, register numbers drive multiplexers and decoders.
//
// The third write port lies between `values_o` and `loaded_i`.
module swerv_register_file import swerv_pkg::*; #(
  parameter bit GateReads  = 1'b1,
  parameter bit GateWrites = 1'b1
) (
  input  logic                      clk_i,

  input  register_t [ReadPorts-1:0] next_reads_i,
  output word_t     [ReadPorts-1:0] rdata_o,

  input  register_t [Pipes-1:0]     next_writes_i,  // pipe 1 has the younger instruction
  input  word_t     [Pipes-1:0]     wdata_i,

  output word_t     [31:1]          values_o,
  input  word_t     [31:1]          loaded_i
);

  word_t [31:1] next_values;

  for (genvar n = 1; n < 32; n++) begin : g_register
    word_t value_q;

    always_ff @(posedge clk_i) value_q <= next_values[n];
    assign values_o[n] = value_q;
  end

  if (GateWrites) begin : g_gated_writes
    select_t older_q, younger_q;

    always_ff @(posedge clk_i) begin
      older_q   <= select_of(next_writes_i[0]) & ~select_of(next_writes_i[1]);
      younger_q <= select_of(next_writes_i[1]);
    end

    for (genvar n = 1; n < 32; n++) begin : g_write
      word_t wdata;

      assign wdata          = (wdata_i[0] & {32{older_q[n]}}) | (wdata_i[1] & {32{younger_q[n]}});
      assign next_values[n] = older_q[n] || younger_q[n] ? wdata : loaded_i[n];
    end
  end else begin : g_decoded_writes
    register_t [Pipes-1:0] writes_q;

    always_ff @(posedge clk_i) writes_q <= next_writes_i;

    for (genvar n = 1; n < 32; n++) begin : g_write
      assign next_values[n] = writes_q[1] == 5'(n) ? wdata_i[1] :
                              writes_q[0] == 5'(n) ? wdata_i[0] : loaded_i[n];
    end
  end

  function automatic word_t read(select_t select);
    word_t [31:0] tree = '0;
    for (int n = 1; n < 32; n++) tree[n] = values_o[n] & {32{select[n]}};
    for (int width = 16; width > 0; width /= 2) begin
      for (int i = 0; i < width; i++) tree[i] = tree[2*i] | tree[2*i+1];
    end
    return tree[0];
  endfunction

  for (genvar r = 0; r < ReadPorts; r++) begin : g_read
    if (GateReads) begin : g_gated
      select_t select_q;

      always_ff @(posedge clk_i) select_q <= select_of(next_reads_i[r]);
      assign rdata_o[r] = read(select_q);
    end else begin : g_multiplexed
      register_t    number_q;
      word_t [31:0] values;

      always_ff @(posedge clk_i) number_q <= next_reads_i[r];
      assign values     = {values_o, 32'b0};
      assign rdata_o[r] = values[number_q];
    end
  end

endmodule
