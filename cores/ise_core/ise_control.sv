// Moves instructions through decode, execute, memory and writeback, and chooses each read port's
// source a cycle ahead.
//
// Nothing that an operand can reach steers the data path before it has passed a flop. So a taken
// branch squashes one cycle late, when the instruction behind it is already executing. An access
// across a word's end counts as a jump to the next instruction, and makes its second request then.
module ise_control import ise_pkg::*; (
  input  logic               clk_i,
  input  logic               rst_ni,

  input  op_t                fetched_i,
  output logic               advance_o,

  input  logic               busy_i,  // the executing instruction needs another cycle
  input  logic               redirect_i,
  input  logic               split_i,
  input  logic               bad_target_i,

  output source_t [1:0][1:0] sources_o,  // [operand][bank]
  output takes_t             takes_o,
  output logic               hold_o,
  output logic               flush_o,    // decode and execute are squashed
  output logic               second_o,   // the access in the memory stage makes its second request

  output slot_t              decode_o,
  output op_t                execute_o,
  output slot_t              memory_o,
  output slot_t              writeback_o,
  output logic    [31:1]     write_o
);

  op_t                decode_d, decode_q, execute_d;
  slot_t              memory_d, writeback_d;
  source_t [1:0][1:0] sources_d;
  logic    [31:1]     write_d;
  logic               issue, awaits_load_d, awaits_load_q, stopped_d, stopped_q;

  assign hold_o    = busy_i && !flush_o;
  assign issue     = !flush_o && !hold_o && !awaits_load_q;
  assign advance_o = issue || flush_o;
  assign stopped_d = !flush_o && (stopped_q || decode_q.stop != '0);

  assign decode_o = decode_q.slot;
  assign takes_o  = decode_q.takes & {$bits(takes_t){issue}};

  always_comb begin
    decode_d = !advance_o ? decode_q : stopped_d ? '0 : fetched_i;

    execute_d = issue ? decode_q : '0;
    if (hold_o) begin
      {execute_d.slot, execute_d.word_to, execute_d.base} = {execute_o.slot, execute_o.word_to, execute_o.base};
    end

    if (second_o)                                       memory_d = memory_o;
    else if (flush_o || hold_o || execute_o.stop != '0) memory_d = '0;
    else                                                memory_d = execute_o.slot;

    writeback_d = second_o || !memory_o.valid ? '0 : memory_o;
  end

  function automatic logic writes(place_t rd, logic [3:0] pair, bit bank);
    return rd.banks[bank] && rd.pair == pair;
  endfunction

  always_comb begin
    {sources_d, awaits_load_d} = '0;
    for (int operand = 0; operand < 2; operand++) begin
      for (int bank = 0; bank < 2; bank++) begin
        automatic logic [3:0] pair = decode_d.reads[operand].pair;
        automatic source_t    source = '0;

        if (writes(execute_d.slot.rd, pair, bank[0]))   source.execute   = 1'b1;
        else if (writes(memory_d.rd, pair, bank[0]))    source.memory    = 1'b1;
        else if (writes(writeback_d.rd, pair, bank[0])) source.writeback = 1'b1;
        else                                            source.stored    = 16'd1 << pair;
        if (!decode_d.reads[operand].banks[bank]) source = '0;

        sources_d[operand][bank] = source;
        awaits_load_d |= source.execute && execute_d.slot.load_to[bank];
      end
    end
    for (int n = 1; n < 32; n++) write_d[n] = writes(writeback_d.rd, n[4:1], n[0]);
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {decode_q, execute_o, memory_o, writeback_o, sources_o, write_o} <= '0;
      {flush_o, second_o, awaits_load_q, stopped_q}                    <= '0;
    end else begin
      decode_q       <= decode_d;
      execute_o      <= execute_d;
      memory_o       <= memory_d;
      memory_o.valid <= memory_d.valid && !bad_target_i;
      writeback_o    <= writeback_d;
      sources_o      <= sources_d;
      write_o        <= write_d;
      flush_o        <= redirect_i;
      second_o       <= split_i;
      awaits_load_q  <= awaits_load_d;
      stopped_q      <= stopped_d;
    end
  end

endmodule
