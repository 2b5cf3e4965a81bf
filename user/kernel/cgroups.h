/* SPDX-License-Identifier: GPL-2.0 */
/* What the file system of cgroups v2 says. */
#ifndef KERNEL_CGROUPS_H
#define KERNEL_CGROUPS_H

#include <coz_abi.h>
#include <stdbool.h>
#include <sys/types.h>

/* What /proc/PID/cgroup puts before the path. */
#define CGROUPS_PREFIX "0::"

/* Where it is mounted, as a new string, or NULL. */
char *cgroups_mount(void);

/* The path of a thread's cgroup below that, as a new string, or NULL. */
char *cgroups_path_of(pid_t tid);

/*
 * Of the cgroup at @path and those above it, the one whose quota has throttled it in the largest
 * share of periods. False if none ever has.
 */
bool cgroups_find_quota(const char *mount, const char *path, struct coz_cgroup_quota *quota);

#endif
