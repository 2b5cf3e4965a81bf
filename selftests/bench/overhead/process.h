/* SPDX-License-Identifier: GPL-2.0 */
/* Programs that run in the background of a measurement. Every failure here exits. */
#ifndef BENCH_PROCESS_H
#define BENCH_PROCESS_H

#include "../control.h"

#include <glib.h>

#define WORDS(...) ((const char *const []){ __VA_ARGS__, NULL })

/* A program that counts its visits in a control block. */
struct process {
	GPid pid;	/* leads a process group, which holds its launcher too */
	int errors;	/* its standard error, shown only if it exits */
	struct control *control;
};

/* Starts @argv, found on the PATH, to die with us. @output and @errors get pipes, unless NULL. */
GPid process_spawn(const char *const *argv, int *output, int *errors);

/* Waits for a spawned program. If it fails, shows the pipe @errors, which is closed either way. */
void process_expect_success(GPid pid, int errors);

/*
 * Runs "@launcher... @program CONTROL_FILE @arguments..." until its first visit. @program is a file
 * beside our own executable. Either list may be NULL.
 */
void process_start(struct process *process, const char *const *launcher, const char *program,
		   const char *const *arguments);
void process_kill(struct process *process);

void process_freeze(const struct process *process);
void process_thaw(const struct process *process);

/* Lets it settle, then times it from one visit to another about @seconds later. */
double process_us_per_visit(const struct process *process, double seconds);

/* What @program prints when given @option, for g_free(). */
char *process_ask(const char *program, const char *option);

#endif
