// Eight entries, which loads and stores take in turn. A fence starts again at entry 0.
//
// An entry sends its command, gets the response, and completes, in one cycle each. Its data then
// stays until the entry is used again, and binary pointers read it. That is left as it is.
module swerv_bus_buffer import swerv_pkg::*; (
  input  logic      clk_i,
  input  logic      rst_ni,
  input  logic      fence_i,  // only while not busy
  output logic      busy_o,

  input  access_t   access_i,
  input  word_t     store_data_i,

  output access_t   command_o,
  output word_t     command_data_o,
  input  word_t     response_data_i,

  output logic      write_o,  // to the load write port, in the cycle after a load completes
  output register_t rd_o,
  output word_t     data_o
);

  localparam int Entries = 8;

  typedef logic [$clog2(Entries)-1:0] pointer_t;
  typedef enum int {Allocate, Command, Response, Complete} step_e;

  access_t   [Entries-1:0]       accesses;
  register_t [Entries-1:0]       rds;
  word_t     [Entries-1:0]       data;
  pointer_t  [Complete:Allocate] pointers_q;  // the next entry for each step
  logic      [Complete:Allocate] active;
  logic      [Complete:Command]  active_q, load_q;
  logic                          returns;

  assign active = {active_q, access_i.load || access_i.store};
  assign busy_o = active_q != '0;

  for (genvar e = 0; e < Entries; e++) begin : g_entry
    access_t access_q;
    word_t   data_q;
    logic    allocated, answered;

    assign allocated = pointers_q[Allocate] == pointer_t'(e);
    assign answered  = pointers_q[Response] == pointer_t'(e);

    always_ff @(posedge clk_i) begin
      access_q <= allocated && active[Allocate] ? access_i : access_q;
      data_q   <= allocated && access_i.store  ? store_data_i :
                  answered && load_q[Response] ? response_data_i : data_q;
    end

    assign accesses[e] = access_q;
    assign rds[e]      = access_q.shape.first ? '0 : access_q.rd;
    assign data[e]     = data_q;
  end

  assign command_o      = accesses[pointers_q[Command]] & {$bits(access_t){active[Command]}};
  assign command_data_o = data[pointers_q[Command]];
  assign returns        = load_q[Complete] && rds[pointers_q[Complete]] != '0;
  assign rd_o           = rds[pointers_q[Complete] - pointer_t'(1)];

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {pointers_q, active_q, load_q, write_o} <= '0;
    end else begin
      for (int step = Allocate; step <= Complete; step++) begin
        pointers_q[step] <= fence_i ? '0 : pointers_q[step] + pointer_t'(active[step]);
      end
      active_q <= active[Response:Allocate];
      load_q   <= {load_q[Response:Command], access_i.load};
      write_o  <= returns;
    end
  end

  always_ff @(posedge clk_i) data_o <= data[pointers_q[Complete]] & {32{returns}};

endmodule
