// A request that is held until `ready`, which comes with the read data. No write strobe means a read.
module coco_valid_ready import coco_bus_pkg::*; #(
  parameter int Width = 32
) (
  input  logic               clk_i,
  input  logic               rst_ni,

  input  logic               valid_i,
  input  logic               fetch_i,
  input  logic [Width/8-1:0] wstrb_i,
  input  logic [31:0]        addr_i,
  input  logic [Width-1:0]   wdata_i,
  output logic               ready_o,
  output logic [Width-1:0]   rdata_o,

  output request_t           request_o,
  input  logic [Width-1:0]   response_i
);

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) ready_o <= 1'b0;
    else         ready_o <= request_o.valid;
  end

  assign request_o = '{
    valid:      valid_i && !ready_o,
    fetch:      fetch_i,
    write:      |wstrb_i,
    bytes:      8'(wstrb_i),
    addr:       addr_i,
    wdata:      64'(wdata_i),
    late_wdata: '0
  };
  assign rdata_o = response_i;

endmodule
