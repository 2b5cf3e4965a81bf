/* SPDX-License-Identifier: GPL-2.0 */
/* What /proc says of processes. One that exits meanwhile just has nothing to say. */
#ifndef KERNEL_PROCFS_H
#define KERNEL_PROCFS_H

#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"

/* A file that a process has mapped for execution. */
struct mapping {
	char *identity;		/* equal for every mapping of one file */
	char *link;		/* opens it, even if it is deleted or in another mount namespace */
};

struct thread_counts {
	unsigned int all;
	unsigned int real_time;
};

struct process_status {
	pid_t inner_pid;	/* in its own namespace */
	uid_t uid;		/* the effective one */
	uid_t first_uid;	/* the real one */
	gid_t gid;		/* the real one */
	uint64_t caught_signals;
	uint64_t start_ticks;	/* tells it from another that gets its pid */
	int64_t started_at;	/* in seconds since 1970 */
};

bool procfs_check_process(pid_t pid, GError **err);

struct thread_counts procfs_count_threads(pid_t pid);

/* Leaves *@status alone if the process is gone. */
bool procfs_status(pid_t pid, struct process_status *status);

/* Whether one of its threads has the comm @name. */
bool procfs_has_thread(pid_t pid, const char *name);

/* Whether @text is somewhere in its arguments or its environment. */
bool procfs_was_given(pid_t pid, const char *text);

/* A descriptor that reads its memory at addresses, or -1. */
int procfs_open_memory(pid_t pid);

/* The comm, as a new string. */
char *procfs_name(pid_t pid);

/* A new array of struct mapping. */
GArray *procfs_mappings(pid_t pid);

/* The arguments, as a new list ended by NULL. */
char **procfs_command(pid_t pid);

/* The directory that the process sees as "/", as a new string. */
char *procfs_root(pid_t pid);

/* The path that our descriptor @fd was opened by, as a new string. */
char *procfs_path_of(int fd);

#endif
