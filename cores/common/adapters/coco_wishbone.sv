// Wishbone's classic cycle, with one wait state. The address counts bytes.
module coco_wishbone import coco_bus_pkg::*; #(
  parameter int Width = 32
) (
  input  logic               clk_i,
  input  logic               rst_ni,

  input  logic               cyc_i,
  input  logic               stb_i,
  input  logic               fetch_i,
  input  logic               we_i,
  input  logic [Width/8-1:0] sel_i,
  input  logic [31:0]        adr_i,
  input  logic [Width-1:0]   wdata_i,
  output logic               ack_o,
  output logic [Width-1:0]   rdata_o,

  output request_t           request_o,
  input  logic [Width-1:0]   response_i
);

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) ack_o <= 1'b0;
    else         ack_o <= request_o.valid;
  end

  assign request_o = '{
    valid:      cyc_i && stb_i && !ack_o,
    fetch:      fetch_i,
    write:      we_i,
    bytes:      8'(sel_i),
    addr:       adr_i,
    wdata:      64'(wdata_i),
    late_wdata: '0
  };
  assign rdata_o = response_i;

endmodule
