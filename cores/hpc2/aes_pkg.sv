// The linear parts of AES, which each share passes alone. The first byte of a block is its lowest.
package aes_pkg;

  typedef logic [15:0][7:0] block_t;
  typedef logic [3:0][7:0]  column_t;

  // The round constant of the last round.
  parameter logic [7:0] LastRound = 8'h36;

  function automatic logic [7:0] times_x(logic [7:0] a);
    return {a[6:4], a[3] ^ a[7], a[2] ^ a[7], a[1], a[0] ^ a[7], a[7]};
  endfunction

  function automatic column_t mix_column(column_t a);
    column_t mixed;
    for (int i = 0; i < 4; i++) begin
      mixed[i] = times_x(a[i] ^ a[(i+1)%4]) ^ a[(i+1)%4] ^ (a[(i+2)%4] ^ a[(i+3)%4]);
    end
    return mixed;
  endfunction

  function automatic block_t shift_rows(block_t a);
    block_t shifted;
    for (int i = 0; i < 16; i++) shifted[i] = a[5*i%16];
    return shifted;
  endfunction

  // `word` is the last column after its rotation, the S-boxes and the round constant.
  function automatic block_t next_key(block_t key, column_t word);
    block_t next;
    for (int i = 0; i < 4; i++) begin
      word ^= key[4*i+:4];
      next[4*i+:4] = word;
    end
    return next;
  endfunction

endpackage
