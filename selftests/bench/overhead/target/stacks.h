/* SPDX-License-Identifier: GPL-2.0 */
/* Stacks that are costly to walk, or to keep. */
#ifndef BENCH_STACKS_H
#define BENCH_STACKS_H

/* Calls @body beneath 30 distinct functions. */
void stacks_descend(void *(*body)(void *unused));

/* Works for ever, half of the time under a stack chosen at random from 16 million. */
void stacks_branch(void);

#endif
