// Decodes the masking extension. An instruction of a class that is left out is illegal.
module ise_mask_decoder import ise_pkg::*; #(
  parameter bit ClassC = 1'b1,
  parameter bit ClassB = 1'b1,
  parameter bit ClassA = 1'b1,
  parameter bit ClassF = 1'b1
) (
  input  word_t instr_i,
  output op_t   op_o,
  output logic  legal_o
);

  localparam logic [6:0] Custom2 = 7'b1011011;

  logic [4:0] shamt;
  place_t     x, y, single_rd;
  mask_op_t   mask;
  logic       enabled, binary, unmasks, samples, from_arithmetic;

  assign shamt     = instr_i[24:20];
  assign x         = pair_at(instr_i[19:16]);
  assign y         = pair_at(instr_i[24:21]);
  assign single_rd = register_at(instr_i[11:7]);

  always_comb begin
    {mask, enabled, binary, samples, from_arithmetic} = '0;

    // funct7, rs2, rs1, funct3, and the lowest bit of rd
    casez ({instr_i[31:12], instr_i[7]})
      21'b0000000_00000_????0_000_0: begin  // mask.b2a
        {enabled, mask.bit_and, mask.start_adder, mask.to_arithmetic} = {ClassC, 3'b111};
      end
      21'b0000000_00000_????1_000_0: begin  // mask.a2b
        {enabled, mask.bit_and, mask.start_adder, mask.invert_x, from_arithmetic} = {ClassC, 4'b1111};
      end
      21'b0000000_00010_?????_000_0: begin  // mask.b.mask
        {enabled, mask.from_base, mask.bit_xor, mask.refresh} = {ClassB, 4'b1111};
      end
      21'b0000000_00011_????0_000_?: begin  // mask.b.unmask
        {enabled, mask.unmask_boolean} = {ClassB, 1'b1};
      end
      21'b0000000_00011_????1_000_0: begin  // mask.b.remask
        {enabled, mask.bit_xor, mask.refresh} = {ClassB, 3'b111};
      end
      21'b0000000_00100_?????_000_0: begin  // mask.a.mask
        {enabled, mask.from_base, mask.arithmetic, mask.add_mask} = {ClassA, 3'b111};
      end
      21'b0000000_00101_????0_000_?: begin  // mask.a.unmask
        {enabled, mask.unmask_arithmetic} = {ClassA, 1'b1};
      end
      21'b0000000_00101_????1_000_0: begin  // mask.a.remask
        {enabled, mask.arithmetic, mask.add_mask} = {ClassA, 2'b11};
      end
      21'b0000000_00110_00000_000_?: begin  // rbgsamp
        {enabled, samples, mask.refresh} = {2'b11, single_rd.banks};
      end
      21'b0100000_????0_????0_00?_0: begin  // mask.a.add, mask.a.sub
        {enabled, binary, mask.arithmetic, mask.subtract} = {ClassA, 2'b11, instr_i[12]};
      end
      21'b1000000_????0_????0_00?_0: begin  // mask.b.add, mask.b.sub: x - y = ~(~x + y)
        {enabled, binary, mask.bit_and, mask.start_adder, mask.invert_x} = {ClassB, 3'b111, instr_i[12]};
      end
      21'b1000000_00000_????0_010_0: begin  // mask.b.not
        {enabled, mask.bit_xor, mask.invert_x} = {ClassB, 2'b11};
      end
      21'b1000000_00010_????0_010_0: begin  // mask.f.sqr
        {enabled, mask.square, mask.refresh} = {ClassF, 3'b111};
      end
      21'b1000000_????0_????0_100_0: begin  // mask.b.xor
        {enabled, binary, mask.bit_xor, mask.refresh} = {ClassB, 4'b1111};
      end
      21'b1000000_????0_????0_11?_0: begin  // mask.b.ior, mask.b.and
        {enabled, binary, mask.bit_and, mask.keep_and, mask.refresh} = {ClassB, 5'b11111};
        {mask.invert_x, mask.invert_y}                               = {2{!instr_i[12]}};
      end
      21'b1100000_?????_????0_000_0: begin  // mask.b.slli
        {enabled, mask.rotate, mask.rotation, mask.fill_low} = {ClassB, 1'b1, -shamt, shamt != '0};
      end
      21'b1100000_?????_????0_001_0: begin  // mask.b.srli
        {enabled, mask.rotate, mask.rotation, mask.fill_high} = {ClassB, 1'b1, shamt, 1'b1};
      end
      21'b1100000_?????_????0_010_0: begin  // mask.b.rori
        {enabled, mask.rotate, mask.rotation} = {ClassB, 1'b1, shamt};
      end
      21'b1110000_????0_????0_000_0: begin  // mask.f.mul
        {enabled, binary, mask.multiply, mask.refresh} = {ClassF, 4'b1111};
      end
      21'b1110000_????0_????0_010_0: begin  // mask.f.aff
        {enabled, binary, mask.affine, mask.refresh} = {ClassF, 4'b1111};
      end
      default: ;
    endcase
  end

  assign legal_o = enabled && instr_i[6:0] == Custom2;
  assign unmasks = mask.unmask_boolean || mask.unmask_arithmetic;

  always_comb begin
    op_o         = '0;
    op_o.mask    = mask;
    op_o.slot.rd = unmasks || samples ? single_rd : pair_at(instr_i[11:8]);
    op_o.word_to = unmasks ? single_rd.banks : '0;

    if (mask.from_base) begin
      op_o.reads[0] = register_at(instr_i[19:15]);
    end else if (from_arithmetic) begin
      // The adder subtracts the Boolean sharing (0, x1) from (x0, 0).
      op_o.reads = {x.pair, x.banks & 2'b10, x.pair, x.banks & 2'b01};
    end else if (!samples) begin
      op_o.reads = {binary ? y : 6'b0, x};
    end

    op_o.takes = '{
      base:    mask.from_base,
      shares:  !(mask.from_base || mask.multiply || unmasks),
      factors: mask.multiply,
      matrix:  mask.affine,
      unmask:  unmasks
    };
  end

endmodule
