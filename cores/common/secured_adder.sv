// The adder and comparator. Each user of the sum gets it through a gate of its own.
module secured_adder (
  input  logic        add_i,
  input  logic        subtract_i,
  input  logic        from_pc_i,
  input  logic        keep_sum_i,
  input  logic        keep_less_i,
  input  logic        branch_i,
  input  logic        jump_i,
  input  logic        access_i,
  input  logic [2:0]  funct3_i,

  input  logic [31:0] a_i,
  input  logic [31:0] b_i,
  input  logic [31:0] pc_i,
  input  logic [31:0] immediate_i,

  output logic [31:0] result_o,
  output logic [31:0] data_addr_o,
  output logic [31:0] target_o,
  output logic        taken_o
);

  logic [31:0] a, b, sum;
  logic        carry, is_signed, less, equal, unused_carry_in;

  assign a = a_i | (pc_i & {32{from_pc_i}});
  assign b = b_i | (immediate_i & {32{add_i}});

  assign {carry, sum, unused_carry_in} =
      {1'b0, a, subtract_i} + {1'b0, b ^ {32{subtract_i}}, subtract_i};

  assign is_signed = branch_i ? !funct3_i[1] : !funct3_i[0];
  assign less      = (subtract_i & ~carry) ^ (subtract_i & is_signed & (a[31] ^ b[31]));
  assign equal     = (sum & {32{branch_i}}) == '0;

  assign result_o    = (sum & {32{keep_sum_i}}) | {31'b0, less & keep_less_i};
  assign data_addr_o = sum & {32{access_i}};
  assign target_o    = sum & {32{jump_i}};
  assign taken_o     = branch_i & (funct3_i[0] ^ (funct3_i[2] ? less : equal));

endmodule
