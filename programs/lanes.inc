// Macros for a lane of 64 bits, which is a pair of registers: low word, high word. The program defines BASE,
// the register from which offsets in memory count.

.macro load_lane low, high, offset
        lw      \low, \offset(BASE)
        lw      \high, \offset+4(BASE)
.endm

.macro store_lane low, high, offset
        sw      \low, \offset(BASE)
        sw      \high, \offset+4(BASE)
.endm

.macro xor_lane low, high, other_low, other_high
        xor     \low, \low, \other_low
        xor     \high, \high, \other_high
.endm

.macro clear_lane low, high
        li      \low, 0
        li      \high, 0
.endm

// Loads or stores lanes that follow each other in memory.
.macro each_lane access, offset, low, high, others:vararg
        \access \low, \high, \offset
.ifnb \others
        each_lane \access, \offset+8, \others
.endif
.endm
