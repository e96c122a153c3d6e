// What the stages tell each other. A structure of zeros is always a bubble.
//
// Bank 0 has the even registers and bank 1 the odd ones, so bank s holds share s of every pair. Each
// bank has its own read ports, forwarding, operand registers and result registers: its lane.
package ise_pkg;

  typedef logic [31:0] word_t;
  typedef word_t [1:0] pair_t;  // by bank, or by share

  // One register, both of a pair, or none.
  typedef struct packed {
    logic [3:0] pair;
    logic [1:0] banks;
  } place_t;

  // Where a read port of one bank takes its value from. At most one bit is set.
  typedef struct packed {
    logic        execute;
    logic        memory;
    logic        writeback;
    logic [15:0] stored;
  } source_t;

  // The words of rng_i. No gate in a lane ever sees a gadget's word.
  typedef struct packed {
    word_t conversion;
    pair_t gadget;
    word_t refresh;
    word_t load;
  } random_t;

  typedef struct packed {
    logic       bit_and;
    logic       bit_or;
    logic       bit_xor;
    logic       adder_a;  // the adder gets the first operand
    logic       adder_b;
    logic       add;      // and the immediate
    logic       subtract;
    logic       from_pc;
    logic       keep_sum;
    logic       keep_less;
    logic       shift;
    logic       shift_left;
    logic       shift_right;
    logic       shift_signed;
    logic       multiply;
    logic       divide;
    logic       branch;
    logic       jump;
    logic       access;
    logic       store;
    logic [2:0] funct3;
    word_t      immediate;
  } base_op_t;

  // The masked ALU's work in an instruction's first cycle.
  typedef struct packed {
    logic       from_base;  // share 0 of x is the base operand, which is about to be masked
    logic       invert_x;   // and the adder's result
    logic       invert_y;   // and the AND's result
    logic       bit_xor;
    logic       bit_and;
    logic       keep_and;
    logic       start_adder;
    logic       to_arithmetic;
    logic       rotate;
    logic [4:0] rotation;   // to the right
    logic       fill_low;
    logic       fill_high;
    logic       arithmetic;
    logic       subtract;
    logic       add_mask;
    logic       square;
    logic       affine;
    logic       multiply;
    logic       unmask_boolean;
    logic       unmask_arithmetic;
    logic [1:0] refresh;    // by bank
  } mask_op_t;

  // The operand registers that an instruction fills.
  typedef struct packed {
    logic base;
    logic shares;
    logic factors;
    logic matrix;
    logic unmask;
  } takes_t;

  // What they hold. In each, index 0 is the first operand.
  typedef struct packed {
    word_t [1:0] base;
    pair_t [1:0] shares;
    pair_t [1:0] factors;
    pair_t       matrix;
    pair_t       unmask;
  } operands_t;

  // What an instruction keeps until it retires.
  typedef struct packed {
    logic       valid;
    word_t      pc;
    place_t     rd;
    logic [1:0] load_to;  // by bank
  } slot_t;

  typedef struct packed {
    logic ebreak;
    logic ecall;
    logic illegal;
  } stop_t;

  typedef struct packed {
    slot_t        slot;
    place_t [1:0] reads;
    takes_t       takes;
    logic   [1:0] word_to;  // the bank that gets a result of one word
    base_op_t     base;
    mask_op_t     mask;
    stop_t        stop;
  } op_t;

  function automatic place_t register_at(logic [4:0] number);
    return '{pair: number[4:1], banks: {number[0], !number[0] && number != '0}};
  endfunction

  function automatic place_t pair_at(logic [3:0] pair);
    return '{pair: pair, banks: {1'b1, pair != '0}};
  endfunction

  // Bank 1's lane holds its words bit-reversed. This converts in either direction.
  function automatic word_t bank_order(bit bank, word_t word);
    word_t reversed = {<<{word}};
    return bank ? reversed : word;
  endfunction

  // Four products in GF(2^8), modulo x^8 + x^4 + x^3 + x + 1.
  function automatic word_t field_product(word_t a, word_t b);
    word_t product = '0;
    for (int low = 0; low < 32; low += 8) begin
      logic [7:0] multiple = a[low+:8];
      for (int i = 0; i < 8; i++) begin
        product[low+:8] ^= multiple & {8{b[low+i]}};
        multiple = (multiple << 1) ^ (8'h1b & {8{multiple[7]}});
      end
    end
    return product;
  endfunction

  // A linear map of each byte. Byte i of the matrix is the image of bit i.
  function automatic word_t byte_map(logic [63:0] matrix, word_t x);
    word_t image = '0;
    for (int low = 0; low < 32; low += 8) begin
      for (int i = 0; i < 8; i++) image[low+:8] ^= matrix[8*i+:8] & {8{x[low+i]}};
    end
    return image;
  endfunction

endpackage
