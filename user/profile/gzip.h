/* SPDX-License-Identifier: GPL-2.0 */
/* A gzipped stream, read as a plain one. */
#ifndef PROFILE_GZIP_H
#define PROFILE_GZIP_H

#include <stdbool.h>
#include <stdio.h>

/* Real profiles shrink about 10 times. A file made to fill the memory shrinks 1000 times. */
#define GZIP_MAX_RATIO 100

enum gzip_ending {
	GZIP_WHOLE,		/* as far as it was read */
	GZIP_CUT,		/* the plain stream just ends */
	GZIP_DAMAGED,		/* after this and the rest, it has an error */
	GZIP_TOO_LARGE,		/* over GZIP_MAX_RATIO */
	GZIP_NO_MEMORY,
};

bool gzip_has_magic(const void *head, size_t length);

/* Closing the result leaves @packed open. *@ending must last until then. NULL without memory. */
FILE *gzip_open(FILE *packed, enum gzip_ending *ending);

#endif
