// What keeps shares apart on swerv_secured. With -D PLAIN, each of these macros is empty.

// This many instructions part any two others in the forwarding network.
#define APART           13

// Enough behind an XOR that masks the result of the instruction just before it. The XOR has to wait a cycle
// for that result, and its own result may still be in the pipeline when the next share is read.
#define BEHIND_MASKING  11

// Zeroes registers, so that no later instruction sees what they held.
.macro wipe registers:vararg
#ifndef PLAIN
.ifnb \registers
.irp register, \registers
        li      \register, 0
.endr
.endif
#endif
.endm

// `count` instructions that handle no share. The first of them wipe `registers`, and the rest are nops.
.macro separate count, registers:vararg
#ifndef PLAIN
.Lseparate\@:
        wipe    \registers
.rept \count - (. - .Lseparate\@) / 4
        nop
.endr
#endif
.endm

// Waits for all accesses. The next one takes entry 0 of the bus buffer.
.macro rewind
#ifndef PLAIN
        fence
#endif
.endm

// Overwrites the first `entries` of the bus buffer. `blank` addresses a doubleword that holds no share.
.macro flush_loads entries, blank
#ifndef PLAIN
        fence
.rept \entries
        lw      x0, \blank
.endr
        fence
#endif
.endm

// Overwrites the store pipeline and entry 0 of the bus buffer.
.macro flush_store blank
#ifndef PLAIN
        fence
        sw      x0, \blank
        fence
#endif
.endm
