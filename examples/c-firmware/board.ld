/* The sizes of an STM32G431, at the addresses of QEMU's MPS2 board. */
MEMORY {
  FLASH : ORIGIN = 0x00000000, LENGTH = 128K
  RAM   : ORIGIN = 0x20000000, LENGTH = 32K
}

ENTRY(reset)
SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) . = ALIGN(4); } > FLASH
  .data : { data_start = .; *(.data*) . = ALIGN(4); data_end = .; } > RAM AT > FLASH
  .bss (NOLOAD) : { *(.bss*) . = ALIGN(4); stack_end = .; } > RAM
  /DISCARD/ : { *(.ARM.exidx*) *(.ARM.extab*) }
}
data_image = LOADADDR(.data);
stack_start = ORIGIN(RAM) + LENGTH(RAM);
