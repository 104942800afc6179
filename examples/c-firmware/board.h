/* What a vendor's start-up code and a debug console would give, for QEMU's Cortex-M4. */
#ifndef BOARD_H
#define BOARD_H

void board_print(const char *text);
_Noreturn void board_exit(int succeeded);

#define CHECK(condition) ((condition) ? (void)0 : (board_print("failed: " #condition "\n"), board_exit(0)))

#endif
