// The three stages between decode and the bus buffer. The first adds up the address. If the access
// crosses a word's end, it asks for a replay, and the second part follows the first down the pipe.
module swerv_load_store_pipe import swerv_pkg::*; (
  input  logic              clk_i,
  input  logic              rst_ni,
  input  logic              flush_i,

  input  logic  [Pipes-1:0] issue_i,
  /* verilator lint_off UNUSEDSIGNAL */
  input  op_t   [Pipes-1:0] ops_i,
  /* verilator lint_on UNUSEDSIGNAL */
  input  word_t [Pipes-1:0] a_i,
  input  word_t [Pipes-1:0] b_i,

  output logic              first_valid_o,  // the first stage holds an access
  output word_t             first_pc_o,
  output logic  [Pipes-1:0] replay_o,

  output access_t           access_o,  // in the third stage
  output word_t             data_o,
  output logic              busy_o
);

  typedef struct packed {
    logic       load;
    logic       store;
    logic       pipe;
    logic [2:0] funct3;
    register_t  rd;
    word_t      pc;
    word_t      offset;
    word_t      base;
    word_t      data;
  } request_t;

  request_t [Pipes-1:0] decoded;
  request_t             request;
  logic     [Pipes-1:0] take;
  access_t              second_d, second_q, third_q;
  word_t                address;
  logic     [7:0]       bytes;
  logic     [7:4]       later_bytes_q;
  logic                 crosses;

  for (genvar p = 0; p < Pipes; p++) begin : g_pipe
    assign take[p]    = issue_i[p] && (ops_i[p].load || ops_i[p].store);
    assign decoded[p] = {
      ops_i[p].load, ops_i[p].store, 1'(p), ops_i[p].funct3, ops_i[p].rd, ops_i[p].pc,
      ops_i[p].immediate, a_i[p], b_i[p]
    };
    assign replay_o[p] = crosses && request.pipe == 1'(p);
  end

  swerv_operand_register #(.Width($bits(request_t)), .Sources(Pipes)) u_operands (
    .clk_i,
    .take_i  (take),
    .values_i(decoded),
    .value_o (request)
  );

  assign address = request.base + request.offset;
  assign bytes   = {4'b0, {2{request.funct3[1]}}, request.funct3[1:0] != '0, 1'b1} << address[1:0];
  assign crosses = bytes[7:4] != '0;

  assign first_valid_o = (request.load || request.store) && !flush_i;
  assign first_pc_o    = request.pc;

  always_comb begin
    second_d = '0;
    if (second_q.shape.first) begin
      second_d              = second_q;
      second_d.address      = second_q.address + 30'd1;
      second_d.bytes        = later_bytes_q;
      second_d.shape.first  = 1'b0;
      second_d.shape.second = 1'b1;
    end else if (first_valid_o) begin
      second_d.load            = request.load;
      second_d.store           = request.store;
      second_d.address         = address[31:2];
      second_d.bytes           = bytes[3:0];
      second_d.rd              = request.rd;
      second_d.shape.offset    = address[1:0];
      second_d.shape.is_byte   = request.funct3[1:0] == 2'd0;
      second_d.shape.is_half   = request.funct3[0];
      second_d.shape.is_signed = request.funct3[2:1] == '0;
      second_d.shape.first     = crosses;
    end
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {second_q, third_q, later_bytes_q} <= '0;
    end else begin
      second_q      <= second_d;
      third_q       <= second_q;
      later_bytes_q <= bytes[7:4];
    end
  end

  swerv_store_pipeline u_store_pipeline (
    .clk_i,
    .store_i ({second_q.store, request.store && !flush_i}),
    .offset_i(second_q.shape.offset),
    .data_i  (request.data),
    .data_o
  );

  assign access_o = third_q;
  assign busy_o   = request.load || request.store || second_q.load || second_q.store ||
                    third_q.load || third_q.store;

endmodule
