// Long division in 34 cycles whatever the operands. Its registers are cleared with the result.
module secured_divider (
  input  logic        clk_i,
  input  logic        rst_ni,
  input  logic        enable_i,
  input  logic [1:0]  kind_i,  // div, divu, rem, remu
  input  logic [31:0] a_i,
  input  logic [31:0] b_i,
  output logic [31:0] result_o,
  output logic        done_o
);

  function automatic logic [31:0] negated_if(logic negate, logic [31:0] value);
    return (value ^ {32{negate}}) + 32'(negate);
  endfunction

  logic [5:0]  step_q;
  logic [31:0] remainder_q, quotient_q;  // the dividend leaves quotient_q as the quotient enters
  logic [32:0] extended, difference;
  logic        is_signed, wants_remainder, a_negative, b_negative, fits, negate;

  assign is_signed       = enable_i && !kind_i[0];
  assign wants_remainder = enable_i && kind_i[1];
  assign a_negative      = is_signed && a_i[31];
  assign b_negative      = is_signed && b_i[31];

  assign extended   = {remainder_q, quotient_q[31]};
  assign difference = extended - {1'b0, negated_if(b_negative, b_i)};
  assign fits       = !difference[32];
  assign done_o     = step_q == 6'd33;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {step_q, remainder_q, quotient_q} <= '0;
    end else if (!enable_i || done_o) begin
      {step_q, remainder_q, quotient_q} <= '0;
    end else if (step_q == '0) begin
      step_q     <= 6'd1;
      quotient_q <= negated_if(a_negative, a_i);
    end else begin
      step_q      <= step_q + 6'd1;
      remainder_q <= fits ? difference[31:0] : extended[31:0];
      quotient_q  <= {quotient_q[30:0], fits};
    end
  end

  assign negate   = wants_remainder ? a_negative : (a_negative ^ b_negative) && b_i != '0;
  assign result_o = negated_if(negate, wants_remainder ? remainder_q : quotient_q) & {32{enable_i}};

endmodule
