/* SPDX-License-Identifier: GPL-2.0 */
/* The perf map, the jitdump and the scripts of one process, which chooses what lies at their paths. */
#ifndef OBJECTS_JIT_FILES_H
#define OBJECTS_JIT_FILES_H

#include "kernel/procfs.h"
#include "kernel/regions.h"

/* The descriptors are -1 until they are found. */
struct jit_files {
	pid_t pid;
	struct process_status status;
	int tmp_fd;		/* its /tmp */
	int map_fd;
	int dump_fd;
	int dump_folder_fd;
	char *dump_name;
	const char *map_fault;	/* why the file that is there is not taken, or NULL */
	bool map_is_stale;	/* and that is all that is wrong with it */
	size_t script_bytes;	/* read so far */
};

/* False if the process is gone. They need closing in any case. */
bool jit_files_init(struct jit_files *files, pid_t pid);
void jit_files_close(struct jit_files *files);

/* False if it has exited. Otherwise brings its status up to date. */
bool jit_files_follow_process(struct jit_files *files);

/* Opens the map anew. It must be a regular file of the process's user or root, and no older than it. */
void jit_files_find_map(struct jit_files *files);

/* A runtime announces its dump by mapping it. */
void jit_files_find_dump(struct jit_files *files, const GArray *regions);

/*
 * For a script_reader, whose @data is the struct jit_files.
 * It gives no text that has changed since the process began.
 */
char *jit_files_read_script(const char *path, void *data);

/* Each deletes only the very file that is open, and only if the process's user owns it. */
void jit_files_delete_map(const struct jit_files *files);
void jit_files_delete_dump(const struct jit_files *files, bool with_log);

#endif
