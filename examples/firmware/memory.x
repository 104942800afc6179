/* The sizes of an STM32G431, at the addresses of QEMU's MPS2 board. On the real chip, flash starts at 0x08000000. */
MEMORY {
  FLASH : ORIGIN = 0x00000000, LENGTH = 128K - 4K
  RAM   : ORIGIN = 0x20000000, LENGTH = 32K
}

/* The last two pages hold saved models. */
_model_pages = ORIGIN(FLASH) + LENGTH(FLASH);
