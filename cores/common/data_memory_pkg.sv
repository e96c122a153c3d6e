// What a data memory tells its blocks.
package data_memory_pkg;

  parameter int BlockWords = 64;
  parameter int RowWords   = 8;

  typedef struct packed {
    logic [BlockWords-1:0]          word;        // one-hot
    logic [BlockWords/RowWords-1:0] write_row;   // one-hot, and zero for a read
    logic [3:0]                     write_byte;  // zero for a read
    logic [31:0]                    wdata;
  } access_t;

endpackage
