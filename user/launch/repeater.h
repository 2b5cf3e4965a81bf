/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A forked child that runs a command again and again. It is a member of the session, so each run
 * inherits the virtual time at which the last one ended, and an experiment can span many.
 */
#ifndef LAUNCH_REPEATER_H
#define LAUNCH_REPEATER_H

#include <stdint.h>

#include "base/error.h"

struct repeater;

/* Before the fork. Returns NULL with errno set if it fails. */
struct repeater *repeater_new(unsigned int most_runs);
void repeater_free(struct repeater *repeater);

/*
 * In the child, and async-signal-safe. Returns in a new process for each run, or false if the first
 * can't be had. Of the close-on-exec descriptors only @gate is left, and only for the first run.
 * The child itself exits with the last run's status, as a shell would give it.
 */
bool repeater_fork_runs(struct repeater *repeater, int *gate);

/* Lets the present run finish, and starts no other. */
void repeater_stop(struct repeater *repeater);

/* How many have begun. */
unsigned int repeater_runs(const struct repeater *repeater);

/* The file, and the @offset in it, of an instruction that is executed after each good run. */
const char *repeater_finish_line(uint64_t *offset);

/* The result of waitpid(), as a shell would give it. */
int repeater_shell_status(int status);

#endif
