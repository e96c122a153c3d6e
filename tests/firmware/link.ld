ENTRY(_start)

MEMORY {
  FLASH (rx) : ORIGIN = 0x08000000, LENGTH = 64K
  RAM (rw)   : ORIGIN = 0x20000000, LENGTH = 8K
}

SECTIONS {
  .text : { *(.text*) } > FLASH
  .rodata : { *(.rodata* .srodata*) } > FLASH
  .data : ALIGN(4) {
    data_start = .;
    __global_pointer$ = . + 0x400;
    *(.data* .sdata*)
    . = ALIGN(4);
    data_end = .;
  } > RAM AT > FLASH
  data_image = LOADADDR(.data);
  .bss : { *(.sbss* .bss*) } > RAM
  stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
