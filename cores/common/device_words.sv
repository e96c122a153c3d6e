// The words that have no memory behind them: the random word, and the devices that a program declares.
// A data memory takes this module in place of its comparison with rng_addr_i, if COCO_DEVICE_SLOTS is
// defined. The table is an input, so that one build serves every program with as many slots.
module device_words #(
  parameter int Slots = 1
) (
  input  logic                clk_i,

  input  logic                load_i,
  input  logic [31:2]         addr_i,
  output logic                hit_o,
  output logic [31:0]         word_o,  // in the cycle after a load that hits, and zero in any other

  input  logic [72*Slots-1:0] table_i,
  input  logic [31:2]         rng_addr_i,
  input  logic                rng_en_i,
  input  logic [31:0]         rng_i
);

  typedef struct packed {
    logic [8:0]  padding;
    logic        is_random;
    logic [31:2] addr;
    logic [31:0] value;  // zero if is_random
  } slot_t;

  /* verilator lint_off UNUSEDSIGNAL */
  slot_t [Slots-1:0] slots;
  /* verilator lint_on UNUSEDSIGNAL */
  logic [Slots-1:0]  hits;
  logic              random_d, random_q;
  logic [31:0]       value_d, device_value_q;

  assign slots = table_i;

  always_comb begin
    random_d = rng_en_i && addr_i == rng_addr_i;
    value_d  = '0;
    for (int s = 0; s < Slots; s++) begin
      hits[s]   = addr_i == slots[s].addr;
      random_d |= hits[s] && slots[s].is_random;
      value_d  |= slots[s].value & {32{hits[s] && load_i}};
    end
  end

  always_ff @(posedge clk_i) begin
    random_q       <= random_d && load_i;
    device_value_q <= value_d;
  end

  assign hit_o  = random_d || hits != '0;
  assign word_o = device_value_q | (rng_i & {32{random_q}});

endmodule
