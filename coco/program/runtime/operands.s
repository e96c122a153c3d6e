# What the macros of the masking extension call, to check an operand and add it to the word .Lcoco.word.

.macro coco.register mnemonic, position, operand
.ifdef ".Lcoco.register.\operand"
.set .Lcoco.word, .Lcoco.word | (".Lcoco.register.\operand" << \position)
.else
.error "\mnemonic takes a register here, not '\operand'"
.endif
.endm

.macro coco.pair mnemonic, position, operand
.ifndef ".Lcoco.pair.\operand"
.error "\mnemonic takes a pair here, not '\operand'; name its even register, as x10, or both, as (x11,x10)"
.elseif ".Lcoco.pair.\operand" == 0
.error "\mnemonic cannot use the pair '\operand', since x0 holds no share"
.else
.set .Lcoco.word, .Lcoco.word | (".Lcoco.pair.\operand" << \position)
.endif
.endm

.macro coco.shift mnemonic, position, operand
.ifdef ".Lcoco.register.\operand"
.error "\mnemonic shifts by a constant from 0 to 31, not by the register '\operand'"
.elseif (\operand) < 0 || (\operand) > 31
.error "\mnemonic shifts by 0 to 31 bits, not by \operand"
.else
.set .Lcoco.word, .Lcoco.word | ((\operand) << \position)
.endif
.endm

# The assembler records no source line for .insn or .word. So an ordinary instruction takes the place and the line,
# and the linker writes the word over it.
.macro coco.emit
.option push
.option norvc
.reloc ., R_RISCV_32, .Lcoco.word
xor x0, x0, x0
.option pop
.endm

# A load or store of a pair's odd register, which inline assembly has no way to name. It serves coco_mask.h.
.macro coco.odd operation, pair, address
.irp n, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31
.if \n == ".Lcoco.pair.\pair" + 1
\operation x\n, \address
.endif
.endr
.endm
