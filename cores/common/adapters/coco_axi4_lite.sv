// AXI4-Lite, one transaction at a time. A write waits for both its address and its data, and goes first.
module coco_axi4_lite import coco_bus_pkg::*; #(
  parameter int Width = 32
) (
  input  logic               clk_i,
  input  logic               rst_ni,

  input  logic               arvalid_i,
  input  logic [31:0]        araddr_i,
  input  logic               fetch_i,
  output logic               arready_o,
  output logic               rvalid_o,
  output logic [Width-1:0]   rdata_o,
  input  logic               rready_i,

  input  logic               awvalid_i,
  input  logic [31:0]        awaddr_i,
  output logic               awready_o,
  input  logic               wvalid_i,
  input  logic [Width/8-1:0] wstrb_i,
  input  logic [Width-1:0]   wdata_i,
  output logic               wready_o,
  output logic               bvalid_o,
  input  logic               bready_i,

  output request_t           request_o,
  input  logic [Width-1:0]   response_i
);

  logic             idle, reads, writes, waits;
  logic [Width-1:0] held_q;

  assign idle   = !rvalid_o && !bvalid_o;
  assign writes = idle && awvalid_i && wvalid_i;
  assign reads  = idle && arvalid_i && !writes;
  assign waits  = rvalid_o && !rready_i;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      rvalid_o <= 1'b0;
      bvalid_o <= 1'b0;
      held_q   <= '0;
    end else begin
      rvalid_o <= reads || waits;
      bvalid_o <= writes || (bvalid_o && !bready_i);
      held_q   <= rdata_o & {Width{waits}};
    end
  end

  assign request_o = '{
    valid:      reads || writes,
    fetch:      reads && fetch_i,
    write:      writes,
    bytes:      8'(wstrb_i),
    addr:       writes ? awaddr_i : araddr_i,
    wdata:      64'(wdata_i),
    late_wdata: '0
  };
  assign arready_o = reads;
  assign awready_o = writes;
  assign wready_o  = writes;
  assign rdata_o   = response_i | held_q;

endmodule
