// Between the bus buffer's words and data memory's doublewords. A command's data is on the bus in
// the next cycle. The choice of a loaded word is decoded from the byte lanes, so it glitches.
module swerv_memory_interface import swerv_pkg::*; (
  input  logic        clk_i,
  input  logic        rst_ni,

  /* verilator lint_off UNUSEDSIGNAL */
  input  access_t     command_i,
  /* verilator lint_on UNUSEDSIGNAL */
  input  word_t       command_data_i,
  output word_t       response_data_o,

  output logic [7:0]  bytes_o,  // of the command
  output logic [63:0] wdata_o,
  input  logic [63:0] rdata_i
);

  shape_t     shape_q;
  logic       load_q, upper, sign;
  logic [3:0] low_bytes_q;
  word_t      wdata_q, word, first_q, shifted;

  assign bytes_o = command_i.address[2] ? {command_i.bytes, 4'b0} : {4'b0, command_i.bytes};
  assign wdata_o = {2{wdata_q}};

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {load_q, shape_q, low_bytes_q} <= '0;
    end else begin
      load_q      <= command_i.load;
      shape_q     <= command_i.load ? command_i.shape : '0;
      low_bytes_q <= command_i.load ? bytes_o[3:0] : '0;
    end
  end

  always_ff @(posedge clk_i) begin
    wdata_q <= command_data_i & {32{command_i.store}};
    first_q <= word & {32{shape_q.first}};
  end

  assign upper   = load_q && low_bytes_q == '0;
  assign word    = upper ? rdata_i[63:32] : rdata_i[31:0];
  assign shifted = 32'((shape_q.second ? {word, first_q} : {32'b0, word}) >> {shape_q.offset, 3'b0});
  assign sign    = shape_q.is_signed && (shape_q.is_byte ? shifted[7] : shifted[15]);

  assign response_data_o = {
    shape_q.is_byte || shape_q.is_half ? {16{sign}} : shifted[31:16],
    shape_q.is_byte ? {8{sign}} : shifted[15:8],
    shifted[7:0]
  };

endmodule
