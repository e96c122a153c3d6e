// The AES S-box in every lane, in place: wire Wi of aes_gates.inc holds bit i. It draws 34 masks.
//
// The circuit is by Joan Boyar and Rene Peralta, "A depth-16 circuit for the AES S-box" (2011). The comments
// give their names, in which U0 and S0 are the highest bits of the input and the output. The gates are
// ordered so that few wires have to wait in memory.
//
// In each lane, the eight input bits must be masked independently. The output bits then are, too.

        xor2    W11, W7, W2     # T2 = U0 ^ U5
        xor2    W9, W3, W1      # T5 = U4 ^ U6
        xor2    W10, W5, W2     # T12 = U2 ^ U5
        xor2    W8, W6, W5      # T7 = U1 ^ U2
        xor2    W3, W0, W8      # T9 = U7 ^ T7
        xor2    W6, W6, W2      # T11 = U1 ^ U5
        xor2    W5, W9, W6      # T15 = T5 ^ T11
        save    W5, 0           # T15
        xor2    W5, W7, W1      # T3 = U0 ^ U6
        save    W3, 1           # T9
        xor2    W3, W9, W10     # T16 = T5 ^ T12
        xor2    W2, W4, W2      # T4 = U3 ^ U5
        save    W3, 2           # T16
        xor2    W3, W5, W2      # T13 = T3 ^ T4
        xor2    W7, W7, W4      # T1 = U0 ^ U3
        xor2    W4, W4, W0      # T18 = U3 ^ U7
        xor2    W4, W8, W4      # T19 = T7 ^ T18
        xor2    W9, W7, W9      # T6 = T1 ^ T5
        save    W2, 3           # T4
        and2    W2, W3, W9      # M1 = T13 & T6
        xor2    W1, W1, W0      # T21 = U6 ^ U7
        xor2    W6, W9, W6      # T14 = T6 ^ T11
        save    W3, 4           # T13
        xor2    W3, W0, W9      # T8 = U7 ^ T6
        xor2    W1, W8, W1      # T22 = T7 ^ T21
        xor2    W8, W9, W8      # T10 = T6 ^ T7
        save    W9, 5           # T6
        and2    W9, W4, W0      # M4 = T19 & U7
        xor2    W9, W9, W2      # M5 = M4 ^ M1
        save    W0, 6           # U7
        xor2    W0, W11, W1     # T23 = T2 ^ T22
        xor2    W2, W6, W2      # M3 = T14 ^ M1
        and2    W6, W0, W3      # M2 = T23 & T8
        xor2    W2, W2, W6      # M16 = M3 ^ M2
        xor2    W6, W11, W8     # T24 = T2 ^ T10
        xor2    W6, W9, W6      # M17 = M5 ^ T24
        and2    W9, W11, W8     # M14 = T2 & T10
        xor2    W10, W7, W10    # T27 = T1 ^ T12
        save    W0, 7           # T23
        restore W0, 2           # T16
        save    W3, 8           # T8
        and2    W3, W5, W0      # M6 = T3 & T16
        save    W11, 9          # T2
        restore W11, 1          # T9
        save    W8, 10          # T10
        and2    W8, W1, W11     # M7 = T22 & T9
        save    W1, 11          # T22
        xor2    W11, W11, W0    # T17 = T9 ^ T16
        xor2    W0, W5, W0      # T26 = T3 ^ T16
        xor2    W0, W0, W3      # M8 = T26 ^ M6
        xor2    W8, W0, W8      # M18 = M8 ^ M7
        restore W0, 0           # T15
        save    W5, 12          # T3
        and2    W5, W7, W0      # M11 = T1 & T15
        xor2    W0, W9, W5      # M15 = M14 ^ M11
        restore W9, 3           # T4
        and2    W1, W9, W10     # M12 = T4 & T27
        xor2    W5, W1, W5      # M13 = M12 ^ M11
        xor2    W1, W7, W4      # T20 = T1 ^ T19
        and2    W9, W1, W11     # M9 = T20 & T17
        xor2    W8, W8, W5      # M22 = M18 ^ M13
        xor2    W3, W9, W3      # M10 = M9 ^ M6
        xor2    W3, W3, W0      # M19 = M10 ^ M15
        xor2    W9, W1, W11     # T25 = T20 ^ T17
        xor2    W3, W3, W9      # M23 = M19 ^ T25
        xor2    W9, W8, W3      # M24 = M22 ^ M23
        xor2    W6, W6, W0      # M21 = M17 ^ M15
        xor2    W2, W2, W5      # M20 = M16 ^ M13
        and2    W5, W8, W2      # M25 = M22 & M20
        xor2    W0, W6, W5      # M26 = M21 ^ M25
        and2    W0, W0, W9      # M30 = M26 & M24
        xor2    W0, W3, W0      # M39 = M23 ^ M30
        and2    W4, W4, W0      # M57 = T19 & M39
        save    W4, 13          # M57
        xor2    W4, W2, W6      # M27 = M20 ^ M21
        and2    W2, W2, W3      # M31 = M20 & M23
        xor2    W3, W3, W5      # M28 = M23 ^ M25
        and2    W3, W3, W4      # M29 = M28 & M27
        and2    W2, W2, W4      # M32 = M31 & M27
        xor2    W3, W6, W3      # M37 = M21 ^ M29
        and2    W11, W11, W3    # M51 = T17 & M37
        and2    W1, W1, W3      # M60 = T20 & M37
        xor2    W4, W4, W5      # M33 = M27 ^ M25
        xor2    W4, W2, W4      # M38 = M32 ^ M33
        and2    W2, W6, W8      # M34 = M21 & M22
        and2    W8, W2, W9      # M35 = M34 & M24
        xor2    W6, W3, W4      # M43 = M37 ^ M38
        xor2    W9, W9, W5      # M36 = M24 ^ M25
        xor2    W5, W3, W0      # M42 = M37 ^ M39
        and2    W3, W5, W7      # M61 = M42 & T1
        xor2    W9, W8, W9      # M40 = M35 ^ M36
        xor2    W7, W4, W9      # M41 = M38 ^ M40
        restore W2, 2           # T16
        and2    W8, W6, W2      # M49 = M43 & T16
        xor2    W2, W5, W7      # M45 = M42 ^ M41
        and2    W10, W10, W2    # M53 = T27 & M45
        xor2    W8, W8, W3      # L5 = M49 ^ M61
        save    W1, 2           # M60
        restore W1, 0           # T15
        and2    W1, W1, W5      # M52 = T15 & M42
        restore W5, 12          # T3
        and2    W6, W6, W5      # M58 = M43 & T3
        xor2    W5, W1, W3      # L14 = M52 ^ M61
        xor2    W1, W1, W10     # L9 = M52 ^ M53
        save    W1, 0           # L9
        restore W1, 3           # T4
        and2    W2, W2, W1      # M62 = M45 & T4
        restore W1, 11          # T22
        and2    W1, W1, W4      # M59 = T22 & M38
        xor2    W1, W11, W1     # L8 = M51 ^ M59
        save    W5, 3           # L14
        restore W5, 10          # T10
        and2    W5, W5, W7      # M54 = T10 & M41
        xor2    W5, W5, W6      # L4 = M54 ^ M58
        xor2    W10, W10, W5    # L10 = M53 ^ L4
        xor2    W3, W3, W2      # L0 = M61 ^ M62
        xor2    W2, W2, W8      # L6 = M62 ^ L5
        xor2    W8, W2, W10     # L25 = L6 ^ L10
        save    W8, 10          # L25
        restore W8, 1           # T9
        and2    W8, W8, W4      # M50 = T9 & M38
        xor2    W4, W8, W3      # L13 = M50 ^ L0
        xor2    W6, W6, W1      # L18 = M58 ^ L8
        xor2    W1, W1, W10     # L27 = L8 ^ L10
        xnor2   W1, W4, W1      # S6 = ~(L13 ^ L27)
        restore W4, 9           # T2
        and2    W10, W7, W4     # M63 = M41 & T2
        xor2    W7, W10, W5     # L19 = M63 ^ L4
        restore W4, 6           # U7
        and2    W5, W0, W4      # M48 = M39 & U7
        xor2    W10, W5, W11    # L12 = M48 ^ M51
        xor2    W0, W0, W9      # M44 = M39 ^ M40
        restore W4, 4           # T13
        and2    W4, W4, W0      # M55 = T13 & M44
        restore W11, 8          # T8
        and2    W11, W11, W9    # M47 = T8 & M40
        xor2    W11, W11, W4    # L3 = M47 ^ M55
        save    W7, 1           # L19
        restore W7, 5           # T6
        and2    W7, W7, W0      # M46 = T6 & M44
        xor2    W5, W7, W5      # L2 = M46 ^ M48
        xor2    W0, W6, W5      # L23 = L18 ^ L2
        restore W6, 7           # T23
        and2    W6, W6, W9      # M56 = T23 & M40
        xor2    W8, W8, W6      # L1 = M50 ^ M56
        xor2    W4, W4, W8      # L15 = M55 ^ L1
        xor2    W9, W7, W11     # L7 = M46 ^ L3
        xnor2   W0, W2, W0      # S7 = ~(L6 ^ L23)
        restore W7, 13          # M57
        xor2    W7, W7, W8      # L17 = M57 ^ L1
        xor2    W11, W11, W10   # L22 = L3 ^ L12
        xor2    W6, W6, W3      # L16 = M56 ^ L0
        xor2    W10, W8, W9     # L21 = L1 ^ L7
        xor2    W3, W3, W8      # L20 = L0 ^ L1
        restore W8, 2           # M60
        xor2    W8, W8, W5      # L11 = M60 ^ L2
        restore W5, 3           # L14
        xor2    W5, W8, W5      # L28 = L11 ^ L14
        xor2    W8, W8, W7      # L29 = L11 ^ L17
        restore W7, 0           # L9
        xor2    W9, W9, W7      # L26 = L7 ^ L9
        xnor2   W6, W6, W9      # S1 = ~(L16 ^ L26)
        restore W9, 1           # L19
        xnor2   W5, W9, W5      # S2 = ~(L19 ^ L28)
        xor2    W9, W4, W7      # L24 = L15 ^ L9
        xor2    W7, W2, W9      # S0 = L6 ^ L24
        xor2    W4, W2, W10     # S3 = L6 ^ L21
        xor2    W3, W3, W11     # S4 = L20 ^ L22
        restore W2, 10          # L25
        xor2    W2, W2, W8      # S5 = L25 ^ L29
