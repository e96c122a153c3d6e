// Follows the bursts of one address channel of AXI4. The first beat comes straight from the channel.
module coco_axi4_burst #(
  parameter int TagWidth = 1
) (
  input  logic                clk_i,
  input  logic                rst_ni,

  input  logic                valid_i,
  input  logic [31:0]         addr_i,
  input  logic [7:0]          len_i,
  input  logic [2:0]          size_i,
  input  logic [1:0]          burst_i,
  input  logic [TagWidth-1:0] tag_i,  // what each beat inherits
  output logic                ready_o,

  output logic                beat_valid_o,
  output logic [31:0]         beat_addr_o,
  output logic [TagWidth-1:0] beat_tag_o,
  output logic                beat_last_o,
  input  logic                beat_taken_i
);

  localparam logic [1:0] Fixed = 2'b00;
  localparam logic [1:0] Wrap  = 2'b10;

  typedef struct packed {
    logic [31:0]         addr;
    logic [11:0]         counting;  // the bits of the address that change; no burst leaves its 4 KiB
    logic [2:0]          size;
    logic [7:0]          later_beats;
    logic [TagWidth-1:0] tag;
  } beat_t;

  beat_t       first, beat, beat_d, beat_q;
  logic        in_burst_q;
  logic [11:0] counting, following;

  always_comb begin
    case (burst_i)
      Fixed:   counting = '0;
      Wrap:    counting = 12'(len_i) << size_i;
      default: counting = '1;
    endcase
  end

  assign first     = '{addr: addr_i, counting: counting, size: size_i, later_beats: len_i, tag: tag_i};
  assign beat      = in_burst_q ? beat_q : first;
  assign following = (beat.addr[11:0] | ~(12'hfff << beat.size)) + 12'd1;

  always_comb begin
    beat_d             = beat;
    beat_d.addr[11:0]  = (following & beat.counting) | (beat.addr[11:0] & ~beat.counting);
    beat_d.later_beats = beat.later_beats - 8'd1;
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      in_burst_q <= 1'b0;
      beat_q     <= '0;
    end else if (beat_taken_i) begin
      in_burst_q <= !beat_last_o;
      beat_q     <= beat_last_o ? '0 : beat_d;
    end
  end

  assign ready_o      = beat_taken_i && !in_burst_q;
  assign beat_valid_o = valid_i || in_burst_q;
  assign beat_addr_o  = beat.addr;
  assign beat_tag_o   = beat.tag;
  assign beat_last_o  = beat.later_beats == '0;

endmodule
