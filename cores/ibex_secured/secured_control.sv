// Decodes each instruction one cycle before Ibex does, so that every select and enable of the data
// path comes straight from a flop. All of them are zero for a nop and for an empty stage.
module secured_control import ibex_pkg::*, secured_pkg::*; (
  input  logic        clk_i,
  input  logic        rst_ni,

  input  logic        next_valid_i,  // the stage holds an instruction in the next cycle
  input  logic        next_new_i,    // it is next_instr_i, and not the present one again
  input  logic [31:0] next_instr_i,
  input  logic        store_i,       // of the present instruction, as are the next two
  input  logic [4:0]  rs2_i,
  input  logic [4:0]  rd_i,

  output reads_t      reads_o,
  output select_t     write_o,
  output enables_t    enables_o
);

  typedef struct packed {
    reads_t   reads;
    select_t  write;
    enables_t enables;
  } control_t;

  function automatic select_t one_hot(logic [4:0] register, logic used);
    select_t select;
    for (int n = 1; n < 32; n++) select[n] = used && register == 5'(n);
    return select;
  endfunction

  logic [4:0] rs1, rs2, rd;
  logic [2:0] funct3;
  logic [6:0] funct7, opcode;

  assign {funct7, rs2, rs1, funct3, rd, opcode} = next_instr_i;

  logic     two_registers, is_move, uses_rs1, uses_rs2, uses_rd, bitwise;
  enables_t decoded;

  assign two_registers = opcode == OPCODE_OP;
  assign is_move       = funct7 == '0 && (two_registers ? rs1 == '0 : rs2 == '0);
  assign bitwise       = decoded.bit_and || decoded.bit_or || decoded.bit_xor;

  always_comb begin
    decoded                       = '0;
    {uses_rs1, uses_rs2, uses_rd} = '0;

    unique case (opcode)
      OPCODE_OP, OPCODE_OP_IMM: begin
        if (rd != '0 || rs1 != '0) begin
          {uses_rs1, uses_rs2, uses_rd} = {1'b1, two_registers, 1'b1};
          if (two_registers && funct7 == 7'd1) begin
            decoded.multiply = !funct3[2];
            decoded.divide   = funct3[2];
          end else begin
            unique case (funct3)
              3'b000: begin
                decoded.bit_or   = is_move;
                decoded.keep_sum = !is_move;
                decoded.subtract = two_registers && funct7[5];
              end
              3'b001:         decoded.shift_left = 1'b1;
              3'b010, 3'b011: {decoded.keep_less, decoded.subtract} = '1;
              3'b100:         decoded.bit_xor = 1'b1;
              3'b101:         decoded.shift_right = 1'b1;
              3'b110:         decoded.bit_or = 1'b1;
              default:        decoded.bit_and = 1'b1;
            endcase
          end
        end
      end
      OPCODE_LUI:                {decoded.keep_sum, uses_rd} = '1;
      OPCODE_AUIPC:              {decoded.keep_sum, decoded.from_pc, uses_rd} = '1;
      OPCODE_JAL:                {decoded.jump, decoded.keep_sum, decoded.from_pc, uses_rd} = '1;
      OPCODE_JALR:               {decoded.jump, decoded.keep_sum, uses_rs1, uses_rd} = '1;
      OPCODE_BRANCH:             {decoded.branch, decoded.subtract, uses_rs1, uses_rs2} = '1;
      OPCODE_LOAD, OPCODE_STORE: {decoded.access, uses_rs1} = '1;
      // fence.i jumps to the next instruction.
      OPCODE_MISC_MEM:           {decoded.jump, decoded.from_pc} = {2{funct3[0]}};
      OPCODE_SYSTEM: begin
        {decoded.csr, uses_rd} = {2{funct3 != '0}};
        uses_rs1               = decoded.csr && !funct3[2];
      end
      default: ;
    endcase

    decoded.add = decoded.keep_sum || decoded.subtract || decoded.jump || decoded.access;
  end

  control_t first, later, control_q;

  assign first = '{
    reads: '{
      lane_a: one_hot(rs1, uses_rs1 && bitwise),
      lane_b: one_hot(rs2, uses_rs2 && bitwise),
      word_a: one_hot(rs1, uses_rs1 && !bitwise),
      word_b: one_hot(rs2, uses_rs2 && !bitwise)
    },
    write:   one_hot(rd, uses_rd),
    enables: decoded
  };

  // What changes after an instruction's first cycle. A load or store touches its data register
  // only now, when the instruction before it is out of sight.
  always_comb begin
    later = control_q;
    if (control_q.enables.access) begin
      later              = '0;
      later.reads.lane_b = one_hot(rs2_i, store_i);
      later.write        = one_hot(rd_i, !store_i);
    end else if (control_q.enables.branch || control_q.enables.jump) begin
      later.reads                                    = '0;
      {later.enables.branch, later.enables.subtract} = '0;
      {later.enables.jump, later.enables.from_pc}    = '1;
    end
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      control_q <= '0;
    end else if (!next_valid_i) begin
      control_q <= '0;
    end else begin
      control_q <= next_new_i ? first : later;
    end
  end

  assign {reads_o, write_o, enables_o} = control_q;

endmodule
