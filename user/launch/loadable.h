/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a program can load the library of counters, and may have a use for it. */
#ifndef LAUNCH_LOADABLE_H
#define LAUNCH_LOADABLE_H

#include <stdbool.h>
#include <sys/types.h>

#define LOADABLE_NAME_SIZE	256
#define LOADABLE_LOADER		"ld-linux-x86-64.so.2"

struct file_id {
	dev_t device;
	ino_t inode;
};

/* All zero if there is no such file. */
struct file_id file_id_of(const char *path);
bool file_id_is(struct file_id id, const char *path);

/*
 * Judges the program at @path, or the interpreter of a script. @loader is the machine's own.
 * @preloads: it will get libraries that its file doesn't name. Sets @first to a library that
 * insists on being loaded before any other, or to "". It is async-signal-safe, and may change errno.
 */
bool loadable_check(const char *path, struct file_id loader, bool preloads,
		    char first[LOADABLE_NAME_SIZE]);

#endif
