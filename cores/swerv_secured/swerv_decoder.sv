// Decodes one instruction of RV32IM. Moves and constants go to the logic unit, and a nop to no unit.
module swerv_decoder import swerv_pkg::*; (
  input  word_t instr_i,
  input  word_t pc_i,
  output op_t   op_o
);

  typedef enum logic [6:0] {
    OpLoad   = 7'h03,
    OpFence  = 7'h0f,
    OpImm    = 7'h13,
    OpAuipc  = 7'h17,
    OpStore  = 7'h23,
    OpReg    = 7'h33,
    OpLui    = 7'h37,
    OpBranch = 7'h63,
    OpJalr   = 7'h67,
    OpJal    = 7'h6f,
    OpSystem = 7'h73
  } opcode_e;

  register_t  rs1, rs2, rd;
  logic [2:0] funct3;
  logic [6:0] funct7;
  word_t      i_type, s_type, b_type, u_type, j_type;
  logic       is_shift, alternate, legal;
  op_t        op;

  assign {funct7, rs2, rs1, funct3, rd} = instr_i[31:7];

  assign i_type = {{20{funct7[6]}}, funct7, rs2};
  assign s_type = {{20{funct7[6]}}, funct7, rd};
  assign b_type = {{20{funct7[6]}}, rd[0], funct7[5:0], rd[4:1], 1'b0};
  assign u_type = {instr_i[31:12], 12'b0};
  assign j_type = {{12{funct7[6]}}, rs1, funct3, rs2[0], funct7[5:0], rs2[4:1], 1'b0};

  assign is_shift  = funct3[1:0] == 2'b01;
  assign alternate = funct7 == 7'h20;

  function automatic alu_op_t alu_op(logic [2:0] kind, logic subtract, logic arithmetic);
    return '{
      bit_and:     kind == 3'd7,
      bit_or:      kind == 3'd6,
      bit_xor:     kind == 3'd4,
      sum:         kind == 3'd0,
      less:        kind[2:1] == 2'b01,
      subtract:    kind[2:1] == 2'b01 || (kind == 3'd0 && subtract),
      is_signed:   kind == 3'd2 || (kind == 3'd5 && arithmetic),
      shift_left:  kind == 3'd1,
      shift_right: kind == 3'd5
    };
  endfunction

  always_comb begin
    op    = '0;
    legal = 1'b1;
    unique case (instr_i[6:0])
      OpLui: begin
        {op.rd, op.immediate, op.alu.bit_or} = {rd, u_type, 1'b1};
      end
      OpAuipc: begin
        {op.rd, op.immediate, op.alu.sum, op.from_pc} = {rd, u_type, 2'b11};
      end
      OpJal: begin
        {op.rd, op.immediate}             = {rd, j_type};
        {op.jump, op.alu.sum, op.from_pc} = '1;
        op.funct3                         = 3'd1;  // tells it from jalr
      end
      OpJalr: begin
        {op.rd, op.rs1, op.immediate}     = {rd, rs1, i_type};
        {op.jump, op.alu.sum, op.from_pc} = '1;
        legal                             = funct3 == '0;
      end
      OpBranch: begin
        {op.rs1, op.rs2, op.immediate, op.funct3, op.branch} = {rs1, rs2, b_type, funct3, 1'b1};
        legal = funct3[2:1] != 2'b01;
      end
      OpLoad: begin
        {op.rd, op.rs1, op.immediate, op.funct3, op.load} = {rd, rs1, i_type, funct3, 1'b1};
        legal = funct3[1:0] != 2'b11 && funct3 != 3'd6;
      end
      OpStore: begin
        {op.rs1, op.rs2, op.immediate, op.funct3, op.store} = {rs1, rs2, s_type, funct3, 1'b1};
        legal = funct3 < 3'd3;
      end
      OpImm: begin
        {op.rd, op.rs1, op.immediate} = {rd, rs1, i_type};
        if (funct3 == '0 && (rs1 == '0 || i_type == '0)) op.alu.bit_or = rd != '0;
        else                                             op.alu = alu_op(funct3, 1'b0, alternate);
        legal = !is_shift || funct7 == '0 || (alternate && funct3[2]);
      end
      OpReg: begin
        {op.rd, op.rs1, op.rs2} = {rd, rs1, rs2};
        if (funct7 == 7'd1) begin
          {op.funct3, op.multiply, op.divide} = {funct3, !funct3[2], funct3[2]};
        end else begin
          op.alu = alu_op(funct3, alternate, alternate);
          legal  = funct7 == '0 || (alternate && (funct3 == 3'd0 || funct3 == 3'd5));
        end
      end
      OpFence: begin
        op.fence = 1'b1;
        legal    = funct3[2:1] == '0;
      end
      OpSystem: begin
        op.ecall  = instr_i[31:7] == '0;
        op.ebreak = instr_i[31:7] == 25'h2000;
        legal     = op.ecall || op.ebreak;
      end
      default: legal = 1'b0;
    endcase
  end

  always_comb begin
    op_o         = legal ? op : '0;
    op_o.valid   = 1'b1;
    op_o.pc      = pc_i;
    op_o.illegal = !legal;
  end

endmodule
