// One half of PRESENT's S-box, on three shares. The S-box is cubic, so it is split into two quadratic bijections,
// as in Poschmann, Moradi, Khoo, Lim, Wang and Ling, "Side-Channel Resistant Crypto for less than 2,300 GE".
//
// For a quadratic q, the three terms q(a ^ b) ^ q(b) ^ q(0), taken round the shares, add up to q of their sum.
// Each term misses one share, so no glitch can show a secret. The two halves are chosen so that this sharing is a
// permutation of the 12 bits. It thus keeps a sharing uniform, and needs no fresh mask.
module present_half_sbox #(
  parameter SECOND = 0
) (
  input  logic [3:0] x0, x1, x2,
  output logic [3:0] y0, y1, y2
);

  function automatic logic [3:0] first_half(input logic [3:0] x);
    first_half[0] = x[1] ^ x[2];
    first_half[1] = x[2] ^ x[3] ^ (x[1] & x[2]);
    first_half[2] = (x[0] & x[1]) ^ (x[0] & x[2]) ^ (x[1] & x[2]);
    first_half[3] = x[0] ^ (x[1] & x[2]) ^ (x[1] & x[3]) ^ (x[2] & x[3]);
  endfunction

  function automatic logic [3:0] second_half(input logic [3:0] x);
    second_half[0] = x[1] ^ x[2] ^ x[3] ^ (x[0] & x[3]);
    second_half[1] = x[0] ^ x[1] ^ (x[0] & x[3]) ^ (x[2] & x[3]);
    second_half[2] = ~x[1] ^ (x[1] & x[3]) ^ (x[2] & x[3]);
    second_half[3] = ~x[0] ^ x[1] ^ x[3] ^ (x[0] & x[3]) ^ (x[2] & x[3]);
  endfunction

  function automatic logic [3:0] half(input logic [3:0] x);
    half = SECOND != 0 ? second_half(x) : first_half(x);
  endfunction

  assign y0 = half(x1 ^ x2) ^ half(x2) ^ half(4'd0);
  assign y1 = half(x2 ^ x0) ^ half(x0) ^ half(4'd0);
  assign y2 = half(x0 ^ x1) ^ half(x1) ^ half(4'd0);

endmodule
