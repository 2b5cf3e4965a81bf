/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The time that each target of a call tree takes, and what that says of its place in the program:
 * whether it is a thread's loop, or only a way to something more specific.
 */
#ifndef MODEL_TIME_USE_H
#define MODEL_TIME_USE_H

#include "model/stack_index.h"

/* A part that has this share of the whole explains it. */
#define TIME_USE_EXPLAINS	0.95

/* Time on a CPU, and in the waits that are part of a call. */
struct time_use {
	double samples;
	double total_ns;
	double self_ns;
	double kernel_ns;	/* of the total, like the next */
	double cpu_ns;
	double self_cpu_ns;

	/* These are set only for code in scope. */
	bool is_loop;		/* main, or other code that its threads hardly ever leave */
	bool is_wrapper;	/* one target beneath it or its lines explain it, or it is a handler */
	uint32_t same_as;	/* the most specific target with the same samples, or NO_TARGET */
};

/* A new array, by the numbers of @index, which is one of @tree. */
struct time_use *time_use_measure(const struct call_tree *tree, struct stack_index *index);

/* Whether enough of @target's time has been seen, and next to all of it is spent spinning. */
bool time_use_only_spins(const struct call_tree *tree, struct stack_index *index,
			 const struct target *target);

static inline bool time_use_may_lead(const struct time_use *use)
{
	return !use->is_loop && !use->is_wrapper;
}

#endif
