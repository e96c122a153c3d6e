// The registered control word of the secured data path, and what the register file returns.
package secured_pkg;

  // One bit for each of x1 to x31. Selecting none reads zero.
  typedef logic [31:1] select_t;

  // Bitwise operations and store data use the lane ports, and everything else the word ports. A
  // gate that opens or closes lets two instructions' operands pass, so with shared ports an adder
  // would mix the bits of the XOR before it.
  typedef struct packed {
    select_t lane_a;
    select_t lane_b;
    select_t word_a;
    select_t word_b;
  } reads_t;

  typedef struct packed {
    logic [31:0] lane_a;
    logic [31:0] lane_b;
    logic [31:0] word_a;
    logic [31:0] word_b;
  } operands_t;

  typedef struct packed {
    logic bit_and;
    logic bit_or;
    logic bit_xor;
    logic add;          // the adder gets its operands
    logic subtract;
    logic from_pc;      // its first operand is the instruction's address
    logic keep_sum;     // its sum is the result
    logic keep_less;    // its comparison is the result
    logic branch;       // its comparison decides a branch
    logic jump;         // its sum is the next instruction's address
    logic access;       // its sum is a data address
    logic shift_left;
    logic shift_right;
    logic multiply;
    logic divide;
    logic csr;
  } enables_t;

endpackage
