// The data path of loads and stores. Ibex's own unit only counts the requests.
//
// Each pair of a register byte and a memory byte has a registered gate for loads and one for
// stores. So an aligned word keeps its bit positions apart, a byte or halfword moves alone, and
// nothing passes between accesses. An access that crosses a word's end takes two requests.
module secured_load_store_unit #(
  parameter bit ClearLoadBuffer = 1'b1
) (
  input  logic        clk_i,
  input  logic        rst_ni,

  input  logic        req_i,
  input  logic        store_i,
  input  logic [2:0]  funct3_i,
  input  logic [31:0] addr_i,   // with the first request, and zero otherwise
  output logic        split_o,  // a second request must follow
  output logic [31:0] addr_o,
  output logic [3:0]  be_o,

  // In the cycle after a request.
  input  logic [31:0] store_data_i,
  output logic [31:0] wdata_o,
  input  logic [31:0] rdata_i,
  output logic [31:0] result_o
);

  logic        is_word, is_half, extend;
  logic [3:0]  used_bytes;
  logic [31:0] second_addr_q;
  logic        second_q, merge_q;

  assign is_word    = req_i && funct3_i[1];
  assign is_half    = req_i && funct3_i[0];
  assign used_bytes = {is_word, is_word, is_word || is_half, req_i};
  assign extend     = req_i && !store_i && funct3_i[2:1] == '0;

  assign split_o = (is_word & (addr_i[1] | addr_i[0])) | (is_half & addr_i[1] & addr_i[0]);
  assign addr_o  = addr_i | second_addr_q;

  logic [3:0][3:0] route, load_route_q, store_route_q;  // [register byte][memory byte]
  logic [3:0]      sign_source_q, sign_fill_q;

  always_comb begin
    be_o = '0;
    for (int r = 0; r < 4; r++) begin
      for (int m = 0; m < 4; m++) begin
        route[r][m] = used_bytes[r] && second_q == (m < r) && addr_o[1:0] == 2'(m - r);
      end
      be_o |= route[r];
    end
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {second_addr_q, second_q, merge_q}                        <= '0;
      {load_route_q, store_route_q, sign_source_q, sign_fill_q} <= '0;
    end else begin
      second_addr_q <= (addr_i & {32{split_o}}) + 32'({split_o, 2'b00});
      second_q      <= split_o;
      merge_q       <= second_q;
      load_route_q  <= route & {16{!store_i}};
      store_route_q <= route & {16{store_i}};
      sign_source_q <= (is_half ? route[1] : route[0]) & {4{extend}};
      sign_fill_q   <= ~used_bytes & {4{extend}};
    end
  end

  logic [31:0] loaded, sign_bits, load_buffer_q;
  logic        sign;

  always_comb begin
    {loaded, wdata_o, sign} = '0;
    for (int m = 0; m < 4; m++) begin
      sign |= rdata_i[8*m+7] & sign_source_q[m];
      for (int r = 0; r < 4; r++) begin
        loaded[8*r+:8]  |= rdata_i[8*m+:8] & {8{load_route_q[r][m]}};
        wdata_o[8*m+:8] |= store_data_i[8*r+:8] & {8{store_route_q[r][m]}};
      end
    end
    for (int r = 0; r < 4; r++) sign_bits[8*r+:8] = {8{sign & sign_fill_q[r]}};
  end

  // Holds the first part of a split load until the second arrives.
  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      load_buffer_q <= '0;
    end else begin
      load_buffer_q <= second_q ? loaded : ClearLoadBuffer ? '0 : load_buffer_q;
    end
  end

  assign result_o = loaded | (sign_bits | (load_buffer_q & {32{merge_q}}));

endmodule
