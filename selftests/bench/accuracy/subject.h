/* SPDX-License-Identifier: GPL-2.0 */
/* A running workload, and the truth about it. Every failure exits. */
#ifndef BENCH_SUBJECT_H
#define BENCH_SUBJECT_H

#include "../control.h"
#include "estimate.h"

#include <glib.h>
#include <stdbool.h>

#define MAX_SPEEDUPS 2

struct speedups {
	unsigned int count;
	unsigned int percent[MAX_SPEEDUPS];
};

struct subject {
	const char *name;
	GPid pid;
	struct control *control;
};

/* The path of @name in this program's folder, for g_free(). */
char *subject_path(const char *name);

/* Checks and returns @names, or all the workloads if it is NULL. Misleading ones gain nothing. */
char **subject_choose(char **names, bool misleading_too);

const char *subject_hot_line(const char *name);

/*
 * Runs workload @name of @program, in @environment or ours, and says whether it got to making
 * progress. Either way it must be stopped. It never outlives this process.
 */
bool subject_start(struct subject *subject, const char *program, const char *name,
		   char **environment);
void subject_stop(struct subject *subject);

/* Waits for the next visit. */
void subject_await(const struct subject *subject);

/* For about @seconds, adds to @pairs[i] timings of the line as it is and at speedup i. */
void subject_time(struct subject *subject, const struct speedups *speedups, double seconds,
		  struct pairs *pairs);

#endif
