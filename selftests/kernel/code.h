/* SPDX-License-Identifier: GPL-2.0 */
/* Code at known offsets of the test's own file, to be sampled, selected and probed. */
#ifndef SELFTESTS_CODE_H
#define SELFTESTS_CODE_H

#include <coz_abi.h>
#include <stdint.h>

/* Both burn @ns of CPU time: interrupts, pauses and waits for a CPU don't count. */
void burn_hot(int64_t ns);
void burn_cold(int64_t ns);

/* The bounds of burn_hot(), which the linker provides under the names in the labels. */
extern const char hot_start[] asm("__start_coz_hot");
extern const char hot_end[] asm("__stop_coz_hot");
extern const char text_start[] asm("__executable_start");	/* and of all the code */
extern const char text_end[] asm("etext");

void progress(void);		/* starts with an instruction that the kernel emulates */
void stepped_progress(void);	/* with one that it has to single-step */
void unprobeable(void);		/* with one that it refuses; never call it */

/* The address of a label in this file's assembly code. */
#define LABEL(name) ({ const char *at; asm("lea " #name "(%%rip), %0" : "=r"(at)); at; })

uint64_t code_place(uint32_t object, const void *address);
struct coz_range hot_range(uint32_t object);

#endif
