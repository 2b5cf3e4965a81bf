/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Put at the top of a real program's files. It includes nothing, since they have yet to choose their
 * features of libc.
 */
#ifndef BENCH_TWICE_H
#define BENCH_TWICE_H

/* The control block's speedup if $TWICE_FUNCTION is @name, or else a word that is never 0. */
const volatile unsigned int *twice_speedup(const char *name);
void work_done(void);

/* A function that ends in a tail call would be missing from the stacks. */
#define TWICE_ON_STACK __attribute__((noipa, optimize("no-optimize-sibling-calls")))

/*
 * Takes the place of the head of @name's definition. Its body becomes NAME_once, which so holds both
 * copies of the work and nothing else. @name calls that twice while its speedup is 0.
 */
#define TWICE(linkage, type, name, parameters, arguments)			\
	static const volatile unsigned int *name##_speedup;			\
	static __attribute__((constructor)) void name##_choose(void)		\
	{									\
		name##_speedup = twice_speedup(#name);				\
	}									\
	static TWICE_ON_STACK type name##_once parameters;			\
	linkage TWICE_ON_STACK type name parameters				\
	{									\
		if (!*name##_speedup)						\
			name##_once arguments;					\
		return name##_once arguments;					\
	}									\
	static type name##_once parameters

#endif
