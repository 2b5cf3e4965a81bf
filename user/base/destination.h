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
};

/*
 * Opens or creates @path for appending, and a regular file for reading too. Returns 0 or an errno.
 * A refusal is EACCES, with its reason in *@refusal, which is otherwise NULL.
 */
int destination_open(struct destination *destination, const char *path, const char **refusal);

/* Both return 0 or an errno. */
int destination_remove(const struct destination *destination);
int destination_close(struct destination *destination);

#endif
