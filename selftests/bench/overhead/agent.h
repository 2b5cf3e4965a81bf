/* SPDX-License-Identifier: GPL-2.0 */
/* A cozctl that is attached in the background. Every failure here exits. */
#ifndef BENCH_AGENT_H
#define BENCH_AGENT_H

#include "process.h"

#include <stdio.h>

struct agent {
	GPid pid;
	FILE *profile;
	int errors;
};

/*
 * Returns once the first stacks are written, so that attaching is over. @options are further
 * arguments, or NULL. Detach within a few seconds: the profile waits in a pipe.
 */
void agent_attach(struct agent *agent, const struct process *target, const char *const *options);
void agent_detach(struct agent *agent);

#endif
