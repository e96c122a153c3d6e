// AXI4 with IDs and bursts, at one beat in each cycle and in the order of the requests. A write waits for
// both its address and its data, and its beats go before those of a read.
module coco_axi4 import coco_bus_pkg::*; #(
  parameter int Width = 32
) (
  input  logic               clk_i,
  input  logic               rst_ni,

  input  logic               arvalid_i,
  input  logic [31:0]        araddr_i,
  input  logic [7:0]         arlen_i,
  input  logic [2:0]         arsize_i,
  input  logic [1:0]         arburst_i,
  input  logic [31:0]        arid_i,
  input  logic               fetch_i,
  output logic               arready_o,
  output logic               rvalid_o,
  output logic [Width-1:0]   rdata_o,
  output logic [31:0]        rid_o,
  output logic               rlast_o,
  input  logic               rready_i,

  input  logic               awvalid_i,
  input  logic [31:0]        awaddr_i,
  input  logic [7:0]         awlen_i,
  input  logic [2:0]         awsize_i,
  input  logic [1:0]         awburst_i,
  input  logic [31:0]        awid_i,
  output logic               awready_o,
  input  logic               wvalid_i,
  input  logic [Width/8-1:0] wstrb_i,
  input  logic [Width-1:0]   wdata_i,
  output logic               wready_o,
  output logic               bvalid_o,
  output logic [31:0]        bid_o,
  input  logic               bready_i,

  output request_t           request_o,
  input  logic [Width-1:0]   response_i
);

  logic             read_is_due, read_is_last, read_is_fetch, reads, reads_q, read_waits;
  logic             write_is_due, write_is_last, writes, write_waits;
  logic [31:0]      read_addr, read_id, write_addr, write_id;
  logic [Width-1:0] held_q;

  coco_axi4_burst #(
    .TagWidth(33)
  ) u_read (
    .clk_i,
    .rst_ni,
    .valid_i     (arvalid_i),
    .addr_i      (araddr_i),
    .len_i       (arlen_i),
    .size_i      (arsize_i),
    .burst_i     (arburst_i),
    .tag_i       ({fetch_i, arid_i}),
    .ready_o     (arready_o),
    .beat_valid_o(read_is_due),
    .beat_addr_o (read_addr),
    .beat_tag_o  ({read_is_fetch, read_id}),
    .beat_last_o (read_is_last),
    .beat_taken_i(reads)
  );

  coco_axi4_burst #(
    .TagWidth(32)
  ) u_write (
    .clk_i,
    .rst_ni,
    .valid_i     (awvalid_i),
    .addr_i      (awaddr_i),
    .len_i       (awlen_i),
    .size_i      (awsize_i),
    .burst_i     (awburst_i),
    .tag_i       (awid_i),
    .ready_o     (awready_o),
    .beat_valid_o(write_is_due),
    .beat_addr_o (write_addr),
    .beat_tag_o  (write_id),
    .beat_last_o (write_is_last),
    .beat_taken_i(writes)
  );

  assign read_waits  = rvalid_o && !rready_i;
  assign write_waits = bvalid_o && !bready_i;
  assign writes      = write_is_due && wvalid_i && !write_waits;
  assign reads       = read_is_due && !read_waits && !writes;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      reads_q  <= 1'b0;
      rvalid_o <= 1'b0;
      rlast_o  <= 1'b0;
      rid_o    <= '0;
      held_q   <= '0;
      bvalid_o <= 1'b0;
      bid_o    <= '0;
    end else begin
      reads_q  <= reads;
      rvalid_o <= reads || read_waits;
      held_q   <= rdata_o & {Width{read_waits}};
      bvalid_o <= (writes && write_is_last) || write_waits;
      if (reads) begin
        rlast_o <= read_is_last;
        rid_o   <= read_id;
      end
      if (writes) bid_o <= write_id;
    end
  end

  assign request_o = '{
    valid:      reads || writes,
    fetch:      reads && read_is_fetch,
    write:      writes,
    bytes:      8'(wstrb_i),
    addr:       writes ? write_addr : read_addr,
    wdata:      64'(wdata_i),
    late_wdata: '0
  };
  assign wready_o = writes;
  assign rdata_o  = (response_i & {Width{reads_q}}) | held_q;

endmodule
