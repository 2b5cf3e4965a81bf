/* SPDX-License-Identifier: GPL-2.0 */
/* What QEMU calls in lockstep.c, at the places that scripts/patched-qemu.sh edits. */
#ifndef LOCKSTEP_H
#define LOCKSTEP_H

/* Runs all the CPUs, in the calling thread, which holds the big lock. */
G_NORETURN void lockstep_run(void);

/* How far the clock moves when the running CPU has executed that many instructions. */
int64_t lockstep_elapsed(int64_t executed);

/* Some CPU has been sent an interrupt. */
void lockstep_note_interrupt(void);

#endif
