/* SPDX-License-Identifier: GPL-2.0 */
/* A command in a child process that waits, before its exec, until it may be profiled. */
#ifndef LAUNCH_LAUNCH_H
#define LAUNCH_LAUNCH_H

#include <sys/types.h>

#include "base/error.h"
#include "launch/counters.h"
#include "launch/repeater.h"

struct launch_options {
	bool stdout_to_stderr;
	bool offer_counters;	/* even if the program's own file shows no use for them */
	const char *user;	/* a name or a uid; NULL for our own */
	unsigned int repeat;	/* the most runs; 0 is one */
};

struct launch {
	char *const *command;
	char *program;		/* the file that @command[0] names */
	pid_t pid;		/* 0 if there is no child */
	int gate;		/* a socket to the child: one byte lets it go; errno comes back */
	bool running;		/* its exec has succeeded */
	int refusal;		/* 127 or 126, as in a shell, if the command can't be run; else 0 */
	struct counters *counters;	/* NULL if none are offered */
	struct account *account;	/* NULL for our own */
	struct repeater *repeater;	/* if set, @pid is the parent of each run */
	unsigned int runs;	/* that the repeater began; set by launch_wait() */
};

/*
 * Forks the child, with the caller's descriptors and signal settings as they are now. So call it
 * before opening a session. Whatever it returns, end with launch_wait().
 */
bool launch_hold(struct launch *launch, char *const *command, const struct launch_options *options,
		 GError **err);

/* Returns once the exec is over. */
bool launch_release(struct launch *launch, GError **err);

/* Whether the command has been let go and has not exited. */
bool launch_is_alive(const struct launch *launch);

/*
 * Waits for the command, and returns its status as a shell would. One that is still held is never
 * run, and gives 0. One that repeats finishes its present run.
 */
int launch_wait(struct launch *launch);

#endif
