/* SPDX-License-Identifier: GPL-2.0 */
/* What could be read from each object that a process runs. The process itself is left alone. */
#ifndef CHECKUP_PROCESS_H
#define CHECKUP_PROCESS_H

#include <sys/types.h>

#include "checkup/findings.h"

struct object_checkup {
	char *path;
	char *build_id;			/* or NULL */
	unsigned int symbols;		/* functions that have a name */
	unsigned int source_files;	/* that have lines */
	unsigned int unwind_rows;
	GPtrArray *notes;		/* what is missing, with the remedy */
};

struct process_checkup {
	pid_t pid;
	GArray *objects;		/* struct object_checkup */
};

/* An array of struct process_checkup. */
GArray *checkup_processes_new(void);

/* Appends to @processes or, if it can't be read, a failure to @findings. */
void checkup_process(pid_t pid, const char *const *debug_dirs, GArray *processes, GArray *findings);

#endif
