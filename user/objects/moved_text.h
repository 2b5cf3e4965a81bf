/* SPDX-License-Identifier: GPL-2.0 */
/* Finds text that a process has copied from a file into anonymous or huge pages, at its address. */
#ifndef OBJECTS_MOVED_TEXT_H
#define OBJECTS_MOVED_TEXT_H

#include "kernel/regions.h"

struct moved_text {
	uint64_t start;
	uint64_t end;
	uint64_t offset;		/* of @start, in the file */
	const struct region *file;	/* a part of the file that is still mapped */
};

/* A new array of struct moved_text, in order. It borrows from @regions, which are those of @pid. */
GArray *moved_text_find(pid_t pid, const GArray *regions);

#endif
