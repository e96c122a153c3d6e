// Decodes RV32IM. Moves and constants go to the logic unit, and a nop or fence to no unit.
module ise_base_decoder import ise_pkg::*; (
  input  word_t instr_i,
  output op_t   op_o,
  output logic  legal_o
);

  logic [2:0] funct3;
  logic [6:0] funct7;
  place_t     rd, rs1, rs2;
  word_t      offset, upper;
  logic       computes, on_registers, is_move;

  assign funct3 = instr_i[14:12];
  assign funct7 = instr_i[31:25];
  assign rd     = register_at(instr_i[11:7]);
  assign rs1    = register_at(instr_i[19:15]);
  assign rs2    = register_at(instr_i[24:20]);
  assign offset = 32'($signed(instr_i[31:20]));
  assign upper  = instr_i & 32'hffff_f000;

  assign on_registers = instr_i[5];
  assign is_move      = !on_registers && (rs1.banks == '0 || offset == '0);

  always_comb begin
    op_o             = '0;
    op_o.base.funct3 = funct3;
    op_o.takes.base  = 1'b1;
    legal_o          = 1'b1;
    computes         = 1'b0;

    casez ({funct7, funct3, instr_i[6:0]})
      17'b???????_???_0110111: begin  // lui
        {op_o.slot.rd, op_o.base.immediate, op_o.base.bit_or} = {rd, upper, 1'b1};
      end
      17'b???????_???_0010111: begin  // auipc
        {op_o.slot.rd, op_o.base.immediate}                    = {rd, upper};
        {op_o.base.from_pc, op_o.base.add, op_o.base.keep_sum} = '1;
      end
      17'b???????_???_1101111: begin  // jal
        op_o.slot.rd        = rd;
        op_o.base.immediate = {offset[31:20], instr_i[19:12], offset[0], offset[10:1], 1'b0};
        {op_o.base.from_pc, op_o.base.add, op_o.base.jump} = '1;
      end
      17'b???????_000_1100111: begin  // jalr
        {op_o.slot.rd, op_o.reads[0], op_o.base.immediate} = {rd, rs1, offset};
        {op_o.base.adder_a, op_o.base.add, op_o.base.jump} = '1;
      end
      17'b???????_00?_1100011, 17'b???????_1??_1100011: begin  // branches
        op_o.reads          = {rs2, rs1};
        op_o.base.immediate = {offset[31:12], instr_i[7], offset[10:5], instr_i[11:8], 1'b0};
        {op_o.base.adder_a, op_o.base.adder_b, op_o.base.subtract, op_o.base.branch} = '1;
      end
      17'b???????_?0?_0000011, 17'b???????_010_0000011: begin  // loads
        {op_o.slot.rd, op_o.reads[0], op_o.base.immediate}   = {rd, rs1, offset};
        {op_o.base.adder_a, op_o.base.add, op_o.base.access} = '1;
        op_o.slot.load_to                                    = rd.banks;
      end
      17'b???????_00?_0100011, 17'b???????_010_0100011: begin  // stores
        op_o.reads          = {rs2, rs1};
        op_o.base.immediate = {offset[31:5], instr_i[11:7]};
        {op_o.base.adder_a, op_o.base.add, op_o.base.access, op_o.base.store} = '1;
      end
      17'b???????_??0_0010011, 17'b???????_?11_0010011,
      17'b0000000_?01_0010011, 17'b0100000_101_0010011: begin  // on an immediate
        {op_o.slot.rd, op_o.reads[0], op_o.base.immediate} = {rd, rs1, offset};
        computes = rd.banks != '0;
      end
      17'b0000000_???_0110011, 17'b0100000_000_0110011, 17'b0100000_101_0110011: begin
        {op_o.slot.rd, op_o.reads} = {rd, rs2, rs1};
        computes = 1'b1;
      end
      17'b0000001_???_0110011: begin
        {op_o.slot.rd, op_o.reads}             = {rd, rs2, rs1};
        {op_o.base.multiply, op_o.base.divide} = {!funct3[2], funct3[2]};
      end
      17'b???????_00?_0001111: ;  // fences
      17'b0000000_000_1110011: begin
        {op_o.stop.ebreak, op_o.stop.ecall} = {instr_i[20], !instr_i[20]};
        legal_o = {instr_i[24:21], instr_i[19:7]} == '0;
      end
      default: legal_o = 1'b0;
    endcase

    if (computes) begin
      unique case (funct3)
        3'd0: begin
          op_o.base.bit_or   = is_move;
          op_o.base.keep_sum = !is_move;
          op_o.base.subtract = on_registers && funct7[5];
        end
        3'd2, 3'd3: {op_o.base.keep_less, op_o.base.subtract} = '1;
        3'd1:       {op_o.base.shift, op_o.base.shift_left} = '1;
        3'd5:       {op_o.base.shift, op_o.base.shift_right, op_o.base.shift_signed} = {2'b11, funct7[5]};
        3'd4:       op_o.base.bit_xor = 1'b1;
        3'd6:       op_o.base.bit_or = 1'b1;
        3'd7:       op_o.base.bit_and = 1'b1;
      endcase
      op_o.base.adder_a = op_o.base.keep_sum || op_o.base.keep_less;
      op_o.base.adder_b = op_o.base.adder_a && on_registers;
      op_o.base.add     = op_o.base.adder_a && !on_registers;
    end

    op_o.word_to = op_o.slot.rd.banks & ~op_o.slot.load_to;
  end

endmodule
