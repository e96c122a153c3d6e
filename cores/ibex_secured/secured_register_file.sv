// The registers x1 to x31. With gating, each is read and written through its own registered select.
// Without it, the instruction's register numbers drive multiplexers and a decoder.
module secured_register_file import secured_pkg::*; #(
  parameter bit GateReads  = 1'b1,
  parameter bit GateWrites = 1'b1
) (
  input  logic        clk_i,

  input  reads_t      reads_i,
  input  logic [4:0]  rs1_i,
  input  logic [4:0]  rs2_i,
  output operands_t   operands_o,

  input  select_t     write_i,
  input  logic [4:0]  rd_i,
  input  logic        we_i,
  input  logic [31:0] wdata_i
);

  logic [31:0][31:0] values;

  assign values[0] = '0;

  for (genvar n = 1; n < 32; n++) begin : g_register
    logic [31:0] value_q;
    logic        we;

    assign we = we_i && (GateWrites ? write_i[n] : rd_i == 5'(n));

    always_ff @(posedge clk_i) begin
      value_q <= we ? wdata_i : value_q;
    end
    assign values[n] = value_q;
  end

  function automatic logic [31:0] read(select_t select, logic [4:0] number);
    logic [31:0][31:0] tree = values;
    if (!GateReads) return values[number] & {32{select != '0}};
    for (int n = 1; n < 32; n++) tree[n] = values[n] & {32{select[n]}};
    for (int width = 16; width > 0; width /= 2) begin
      for (int i = 0; i < width; i++) tree[i] = tree[2*i] | tree[2*i+1];
    end
    return tree[0];
  endfunction

  logic [31:0] lane_a, lane_b, word_a, word_b;

  assign lane_a = read(reads_i.lane_a, rs1_i);
  assign lane_b = read(reads_i.lane_b, rs2_i);
  assign word_a = read(reads_i.word_a, rs1_i);
  assign word_b = read(reads_i.word_b, rs2_i);

  assign operands_o = {lane_a, lane_b, word_a, word_b};

endmodule
