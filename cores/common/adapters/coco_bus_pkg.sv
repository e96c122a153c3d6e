// The bus that every adapter leads to. A request is always granted, and what it reads is there in the
// next cycle. In any other cycle the read data is zero.
package coco_bus_pkg;

  typedef struct packed {
    logic        valid;
    logic        fetch;
    logic        write;
    logic [3:0]  bytes;
    logic [31:0] addr;
    logic [31:0] wdata;
  } request_t;

endpackage
