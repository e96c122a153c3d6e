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
.elseif \position == 7 && ".Lcoco.pair.\operand" == 0
.error "\mnemonic cannot write the pair '\operand', since x0 would lose its share"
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
