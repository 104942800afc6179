#include "board.h"

#include <stdint.h>

#define PAINT 0xccccccccu
/* The words of stack that the program must leave for interrupts. */
#define SPARE_STACK 256

extern uint32_t data_image[], data_start[], data_end[], stack_end[], stack_start[];
int main(void);

static void semihost(uint32_t operation, uintptr_t argument) {
    register uint32_t r0 __asm__("r0") = operation;
    register uintptr_t r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

void board_print(const char *text) { semihost(0x04, (uintptr_t)text); }

void board_exit(int succeeded) {
    for (;;) semihost(0x18, succeeded ? 0x20026 : 0x20023);
}

static void fault(void) { board_exit(0); }

void reset(void) {
    /* Skerry uses the floating-point unit, which is off at reset. */
    *(volatile uint32_t *)0xe000ed88 |= 0xfu << 20;
    __asm__ volatile("dsb; isb");

    volatile uint32_t *word = data_start, *in_use;
    __asm__("mov %0, sp" : "=r"(in_use));
    for (const uint32_t *from = data_image; word < data_end;) *word++ = *from++;
    while (word < stack_end) *word++ = 0;
    while (word < in_use) *word++ = PAINT;

    CHECK(main() == 0);
    for (word = stack_end; word < stack_end + SPARE_STACK; word++) CHECK(*word == PAINT);
    board_exit(1);
}

__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *stack;
    void (*handlers[3])(void);
} vectors = {stack_start, {reset, fault, fault}};
