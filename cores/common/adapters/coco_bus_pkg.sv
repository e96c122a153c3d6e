// The bus that every adapter leads to. A request is always granted, and what it reads is there in the
// next cycle. In any other cycle the read data is zero. A bus of 32 bits uses the lower half of each field.
package coco_bus_pkg;

  typedef struct packed {
    logic        valid;
    logic        fetch;
    logic        write;
    logic [7:0]  bytes;
    logic [31:0] addr;
    logic [63:0] wdata;
    logic [63:0] late_wdata;  // that of the previous cycle's request, if it did not bring its own
  } request_t;

endpackage
