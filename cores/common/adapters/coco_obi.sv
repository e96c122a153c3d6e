// Request, grant and response, as in OBI. Without the grant and the response, this is a synchronous RAM.
module coco_obi import coco_bus_pkg::*; #(
  parameter int Width = 32
) (
  input  logic               clk_i,
  input  logic               rst_ni,

  input  logic               req_i,
  input  logic               fetch_i,
  input  logic               we_i,
  input  logic [Width/8-1:0] be_i,
  input  logic [31:0]        addr_i,
  input  logic [Width-1:0]   wdata_i,
  output logic               gnt_o,
  output logic               rvalid_o,
  output logic [Width-1:0]   rdata_o,

  output request_t           request_o,
  input  logic [Width-1:0]   response_i
);

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) rvalid_o <= 1'b0;
    else         rvalid_o <= req_i;
  end

  assign request_o = '{
    valid:      req_i,
    fetch:      fetch_i,
    write:      we_i,
    bytes:      8'(be_i),
    addr:       addr_i,
    wdata:      64'(wdata_i),
    late_wdata: '0
  };
  assign gnt_o   = 1'b1;
  assign rdata_o = response_i;

endmodule
