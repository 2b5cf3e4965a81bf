/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where output goes. We often run as root, so in a directory that others can write to, nothing is
 * used that another user could have put there: no link, no file and no FIFO.
 */
#ifndef BASE_DESTINATION_H
#define BASE_DESTINATION_H

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

struct destination {
	int fd;
	mode_t type;		/* S_IFREG, or that of a pipe or a character device */
	bool created;
	int folder;		/* these two: for removing it */
	char *name;
	char *path;		/* from the root; NULL if it was reached by a descriptor */
	bool had_name;		/* a descriptor's file may never have had one */
};

/*
 * Opens or creates @path for appending, and a regular file for reading too. Returns 0 or an errno.
 * A refusal is EACCES, with its reason in *@refusal, which is otherwise NULL.
 */
int destination_open(struct destination *destination, const char *path, const char **refusal);

/* For a descriptor that we were given, which it takes over. */
void destination_adopt(struct destination *destination, int fd);

/* A new descriptor from which a regular file can be read, or -1. */
int destination_reopen(const struct destination *destination);

/*
 * Fails if the file has been deleted, moved or replaced since it was opened. What it holds is then
 * copied to a new file, which the error names. @what is how the error begins.
 */
bool destination_check(const struct destination *destination, const char *what, GError **err);

/* Both return 0 or an errno. A file that has taken its place is not removed. */
int destination_remove(const struct destination *destination);
int destination_close(struct destination *destination);

#endif
