// What the stages tell each other. A structure of zeros is always a bubble.
package swerv_pkg;

  parameter int Pipes      = 2;
  parameter int Depth      = 5;  // three execute stages, commit and writeback
  parameter int ReadPorts  = 2 * Pipes;
  parameter int BlockWords = 32;  // doublewords in a block of data memory
  parameter int RowWords   = 8;

  typedef logic [31:0] word_t;
  typedef logic [4:0]  register_t;  // zero where an instruction has no such register
  typedef logic [31:1] select_t;    // one bit for each of x1 to x31

  typedef struct packed {
    logic bit_and;
    logic bit_or;
    logic bit_xor;
    logic sum;
    logic less;
    logic subtract;
    logic is_signed;  // of a comparison or a right shift
    logic shift_left;
    logic shift_right;
  } alu_op_t;

  // An instruction in the decode stage.
  typedef struct packed {
    logic       valid;
    word_t      pc;
    register_t  rs1;
    register_t  rs2;
    register_t  rd;
    word_t      immediate;
    logic [2:0] funct3;
    alu_op_t    alu;
    logic       from_pc;  // the ALU's first operand is the instruction's address
    logic       branch;
    logic       jump;
    logic       load;
    logic       store;
    logic       multiply;
    logic       divide;
    logic       fence;
    logic       ebreak;
    logic       ecall;
    logic       illegal;
  } op_t;

  // An instruction in a later stage.
  typedef struct packed {
    logic      valid;
    word_t     pc;
    register_t rd;
    logic      load;
    logic      multiply;
    logic      bad_target;
  } slot_t;

  // The part of a load or store that lies within one word. An access across a word's end has two.
  // All of `shape_t` is zero for an aligned word, so that no byte steering moves.
  typedef struct packed {
    logic [1:0] offset;
    logic       is_byte;
    logic       is_half;
    logic       is_signed;
    logic       first;
    logic       second;
  } shape_t;

  typedef struct packed {
    logic        load;
    logic        store;
    logic [31:2] address;
    logic [3:0]  bytes;
    shape_t      shape;
    register_t   rd;
  } access_t;

  // What data memory tells a block about a store.
  typedef struct packed {
    logic [BlockWords/RowWords-1:0] row;     // one-hot
    logic [RowWords-1:0]            column;  // one-hot
    logic [7:0]                     bytes;
    logic [63:0]                    data;
  } write_t;

  function automatic select_t select_of(register_t number);
    select_t select;
    for (int n = 1; n < 32; n++) select[n] = number == 5'(n);
    return select;
  endfunction

endpackage
