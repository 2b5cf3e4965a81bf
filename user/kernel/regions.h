/* SPDX-License-Identifier: GPL-2.0 */
/* All of a process's mappings, whether or not they are code, or of a file. */
#ifndef KERNEL_REGIONS_H
#define KERNEL_REGIONS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct region {
	uint64_t start;
	uint64_t end;
	uint64_t offset;
	uint64_t inode;		/* or 0 */
	bool is_code;
	bool is_deleted;	/* as shared and huge pages are said to be, too */
	char *path;		/* or "", or a name in brackets */
};

/* A new array of struct region, in order. It is empty if the process is gone. */
GArray *regions_of(pid_t pid);

/* Whether it may hold code that was generated or copied there. */
bool region_may_be_generated(const struct region *region);

/* The path that opens its file, as a new string. */
char *region_link(pid_t pid, const struct region *region);

#endif
