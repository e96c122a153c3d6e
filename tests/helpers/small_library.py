"""A Liberty library of four cells."""

LIBRARY = """\
/* Spelled as different vendors do. */
library (small) {
  define (note, cell, string);
  cell ("XO") { pg_pin (VDD) { pg_type : primary_power; }
    pin (A, B) { direction : input } pin (X) { direction : "output"; function : "(A&!B) | \\
      (!A&B)"; timing () { values ("1, 2", \\
      "3, 4"); } } }
  cell (GATE) { clock_gating_integrated_cell : "latch_posedge_precontrol";
    statetable ("CK E TE", "IQ") { table : "L L L : - : L, L - - : - : H, H - - : - : N"; }
    pin (CK) { direction : input; clock_gate_clock_pin : true; }
    pin (E) { direction : input; clock_gate_enable_pin : true; }
    pin (TE) { direction : input; clock_gate_test_pin : true; }
    pin (G) { direction : output; clock_gate_out_pin : true; state_function : "CK * IQ"; } }
  cell (SCAN) { ff (IQ, IQN) { clocked_on : CK; next_state : "D SE' + SI SE"; clear : "RN'"; }
    pin (CK, D, SE, SI, RN) { direction : input; }
    pin (QN) { direction : output; function : IQN; } } // no Q
  cell (ROM) { pin (Q) { direction : output; } }
}
"""
