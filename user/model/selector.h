/* SPDX-License-Identifier: GPL-2.0 */
/* A target compiled for the module: the conditions that a sample must all meet to be selected. */
#ifndef MODEL_SELECTOR_H
#define MODEL_SELECTOR_H

#include <coz_abi.h>
#include <glib.h>
#include <stdbool.h>

#define SELECTOR_ANY_SYSCALL (-1)

struct selector {
	/*
	 * Arrays of struct coz_range, each ascending and disjoint. Unless @any_code, a stack must
	 * have a frame in @ranges, or one in @callees somewhere beneath one in @callers.
	 */
	GArray *ranges;
	GArray *callers;
	GArray *callees;
	bool any_code;
	bool no_callbacks;	/* as COZ_SELECT_NO_CALLBACKS, which has the program in @callers */

	bool in_kernel;
	int syscall;		/* its number */
	const char *process;	/* a borrowed pattern, or NULL for any */

	const GArray *spins;	/* borrowed ranges in which a thread only waits, or NULL */
	unsigned int waits;	/* as in struct coz_selector */
	bool only_waits;
};

/* It selects nothing at first. */
void selector_init(struct selector *selector);
void selector_clear(struct selector *selector);

/* Whether no sample could meet it. */
bool selector_is_empty(const struct selector *selector);

#endif
