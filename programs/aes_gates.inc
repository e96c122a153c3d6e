// Registers and masked gates for the AES programs. A wire is two registers, one for each share, and carries
// one bit of up to 32 bytes: its lanes.
//
// Whatever belongs to one share may be seen together. So no register or word of memory serves both shares,
// apart from TEMP, which is cleared in between. A nop stands wherever the work passes to the other share.
// Loads and stores need none before them, as they touch their data in their second cycle.
//
// That is not so on the instruction-level model rv32, whose data bus also keeps its word until the next access.
// With -D CLEAR_BUS, a load of an unrelated word stands between the accesses to different shares.

#define MASK    x1
#define DATA    x2              // %hi of every variable
#define TEMP    x3
#define LANES   x4              // ones in the lanes that are in use. The others are zero in both shares.

#define W0      x8, x20
#define W1      x9, x21
#define W2      x10, x22
#define W3      x11, x23
#define W4      x12, x24
#define W5      x13, x25
#define W6      x14, x26
#define W7      x15, x27
#define W8      x16, x28
#define W9      x17, x29
#define W10     x18, x30
#define W11     x19, x31

// The bytes that the S-box needs at `spill`, for the wires that do not fit in registers.
#define SPILL_BYTES (8 * 14)

.macro clear_bus
#ifdef CLEAR_BUS
        nop
        lw      x0, %lo(coco_rng)(x0)
        nop
#endif
.endm

.macro save a0, a1, slot
        clear_bus
        sw      \a0, %lo(spill + 8 * \slot)(DATA)
        clear_bus
        sw      \a1, %lo(spill + 8 * \slot + 4)(DATA)
        clear_bus
.endm

.macro restore y0, y1, slot
        clear_bus
        lw      \y0, %lo(spill + 8 * \slot)(DATA)
        clear_bus
        lw      \y1, %lo(spill + 8 * \slot + 4)(DATA)
.endm

.macro xor2 y0, y1, a0, a1, b0, b1
        nop
        xor     \y0, \a0, \b0
        nop
        xor     \y1, \a1, \b1
.endm

.macro xnor2 y0, y1, a0, a1, b0, b1
        xor2    \y0, \y1, \a0, \a1, \b0, \b1
        xor     \y1, \y1, LANES
.endm

// One share of a product: y = (a & b) ^ ((a & other_b) ^ MASK).
.macro and_share y, a, b, other_b
        and     TEMP, \a, \other_b
        xor     TEMP, TEMP, MASK
        nop
        and     \y, \a, \b
        xor     \y, \y, TEMP
        li      TEMP, 0
.endm

// The domain-oriented AND of dom_and.S. In each lane, a and b must be masked independently.
// y may be a, but not b.
.macro and2 y0, y1, a0, a1, b0, b1
#ifdef CLEAR_BUS
        nop
#endif
        lw      MASK, %lo(coco_rng)(x0)
        and     MASK, MASK, LANES       # also keeps the last mask, just overwritten, from the shares
        and_share \y0, \a0, \b0, \b1
        nop
        and_share \y1, \a1, \b1, \b0
.endm
