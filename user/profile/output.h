/* SPDX-License-Identifier: GPL-2.0 */
/* The file under a profile writer: its lock, and keeping it whole. */
#ifndef PROFILE_OUTPUT_H
#define PROFILE_OUTPUT_H

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

#include "base/destination.h"

struct output {
	char *name;
	struct destination file;
	bool owned;		/* a regular file that we have locked, rather than a stream */
	void (*sink)(const GString *records, void *data);	/* if set, there is no file */
	void *sink_data;
	off_t earlier_size;	/* of the runs that were there before */
	off_t size;		/* of an owned file, unless someone else has written to it */
};

bool output_open(struct output *output, const char *path, GError **err);

/* Appends all of @text or, where the output is a file, none of it. */
bool output_append(struct output *output, const GString *text, GError **err);

/*
 * Unless @keep, what was appended to an owned file is taken back. Otherwise it fails if that is no
 * longer to be found under the output's name.
 */
bool output_close(struct output *output, bool keep, GError **err);

#endif
