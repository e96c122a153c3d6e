// The port of an SRAM macro of 32-bit words. The array behind it has no gates: coco's kernel holds it,
// and finds this module by the names of its signals.
//
// A request is always granted. Its data, read or written, is on the bus in the next cycle. In any other
// cycle the read data is zero.
module ram_macro #(
  parameter int Regions = 1
) (
  input  logic                  clk_i,

  input  logic                  read_i,
  input  logic [3:0]            write_bytes_i,
  input  logic [31:2]           addr_i,
  output logic                  hit_o,

  input  logic [31:0]           wdata_i,
  output logic [31:0]           rdata_o,

  input  logic [48*Regions-1:0] bounds_i  // bits 31:8 of each region's first address, then of its last
);

  logic [Regions-1:0] hits;
  logic               access;

  for (genvar r = 0; r < Regions; r++) begin : g_region
    assign hits[r] = bounds_i[48*r+:24] <= addr_i[31:8] && addr_i[31:8] <= bounds_i[48*r+24+:24];
  end

  assign hit_o  = hits != '0;
  assign access = read_i || write_bytes_i != '0;

  /* verilator lint_off UNUSEDSIGNAL */
  (* keep *) logic        sram_array_q;  // set during an access; its probe is the probe on the array
  (* keep *) logic        sram_read_q;
  (* keep *) logic [3:0]  sram_write_bytes_q;
  (* keep *) logic [31:2] sram_addr_q;
  (* keep *) logic [31:0] sram_wdata, sram_rdata_q, sram_replaced_q;
  /* verilator lint_on UNUSEDSIGNAL */

  always_ff @(posedge clk_i) begin
    sram_array_q       <= access;
    sram_read_q        <= read_i;
    sram_write_bytes_q <= write_bytes_i;
    sram_addr_q        <= addr_i & {30{access}};
    // The array overwrites these two at each edge: with the word that is read, and with the one that
    // is about to be replaced. They feed each other only so that Yosys takes neither for a constant.
    sram_rdata_q       <= sram_replaced_q;
    sram_replaced_q    <= sram_rdata_q;
  end

  assign sram_wdata = wdata_i;
  assign rdata_o    = sram_rdata_q;

endmodule
