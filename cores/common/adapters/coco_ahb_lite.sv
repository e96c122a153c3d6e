// AHB-Lite without wait states. The master gives each address of a burst, so a burst needs nothing more.
module coco_ahb_lite import coco_bus_pkg::*; #(
  parameter int Width = 32
) (
  input  logic             clk_i,
  input  logic             rst_ni,

  input  logic [1:0]       htrans_i,
  input  logic             fetch_i,
  input  logic             hwrite_i,
  input  logic [2:0]       hsize_i,
  input  logic [31:0]      haddr_i,
  input  logic [Width-1:0] hwdata_i,
  output logic             hready_o,
  output logic [Width-1:0] hrdata_o,

  output request_t         request_o,
  input  logic [Width-1:0] response_i
);

  localparam logic [1:0] NonSequential = 2'b10;
  localparam logic [1:0] Sequential    = 2'b11;

  logic       transfers, writes_q;
  logic [7:0] bytes;

  assign transfers = htrans_i == NonSequential || htrans_i == Sequential;

  // A byte takes part if its offset and the address agree above the transfer's size.
  always_comb begin
    bytes = '0;
    for (int b = 0; b < Width / 8; b++) begin
      bytes[b] = ((3'(b) ^ haddr_i[2:0]) & 3'(Width / 8 - 1)) >> hsize_i == '0;
    end
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) writes_q <= 1'b0;
    else         writes_q <= transfers && hwrite_i;
  end

  assign request_o = '{
    valid:      transfers,
    fetch:      fetch_i && !hwrite_i,
    write:      hwrite_i,
    bytes:      bytes,
    addr:       haddr_i,
    wdata:      '0,
    late_wdata: 64'(hwdata_i) & {64{writes_q}}
  };
  assign hready_o = 1'b1;
  assign hrdata_o = response_i;

endmodule
