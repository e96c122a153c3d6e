/* The environment for the riscv-tests on coco's bench: no privileged set-up, and an ebreak at the end.
   a0 is then 1 for a pass; after a failure it is 0, and gp holds the number of the case. */
#pragma once

#define TESTNUM gp

#define RVTEST_RV32U
#define RVTEST_RV64U

#define RVTEST_CODE_BEGIN .text; .globl _start; _start:
#define RVTEST_CODE_END unimp

#define RVTEST_PASS li a0, 1; ebreak
#define RVTEST_FAIL li a0, 0; ebreak

#define RVTEST_DATA_BEGIN .balign 16
#define RVTEST_DATA_END
