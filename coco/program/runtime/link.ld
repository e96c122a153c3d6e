/* Code and data lie apart. Data memory costs gates, so all data shares one section, sorted for little padding. */
PROVIDE(coco_rng = 0xfffff800);

SECTIONS {
  /DISCARD/ : { *(.eh_frame .eh_frame_hdr .ARM.exidx* .ARM.extab* .note.* .rela.dyn .rela.plt .rela.iplt .rel.dyn .rel.plt .rel.iplt) }

  .text 0x80 : { INPUT_SECTION_FLAGS(SHF_ALLOC & SHF_EXECINSTR) *(*) }

  .data 0x10000000 : {
    PROVIDE(__global_pointer$ = . + 0x800);
    INPUT_SECTION_FLAGS(SHF_ALLOC & !SHF_EXECINSTR) *(SORT_BY_ALIGNMENT(*))
  }
}

ASSERT(SIZEOF(.text) + SIZEOF(.data) <= 16M, "code and data exceed the limit of 16 MiB")
