/* SPDX-License-Identifier: GPL-2.0 */
/* What /proc says of processes. One that exits meanwhile just has nothing to say. */
#ifndef KERNEL_PROCFS_H
#define KERNEL_PROCFS_H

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

bool procfs_check_process(pid_t pid, GError **err);

struct thread_counts procfs_count_threads(pid_t pid);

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
