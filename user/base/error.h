/* SPDX-License-Identifier: GPL-2.0 */
/* Errors are GErrors in one domain. A message names the cause, then the remedy. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <glib.h>
#include <stdbool.h>

#define ERROR_MEMORY_REMEDY "Free some memory, or raise the limit: ulimit -v"

enum error_kind {
	ERROR_FAILED,		/* the system refused, or the work came to nothing */
	ERROR_USAGE,		/* the command line or a setting is wrong */
	ERROR_NOT_FOUND,	/* a named line, function, process or file isn't there */
	ERROR_DAMAGED,		/* a file's content can't be understood */
	ERROR_BUSY,		/* another session has what this one needs */
	ERROR_DENIED,		/* the caller is not root */
	ERROR_NO_MODULE,	/* it is absent, out of reach, or of another ABI */
	ERROR_CANCELLED,	/* the session ended before it was started */
	ERROR_FORGOTTEN,	/* the module no longer remembers it */
	ERROR_NO_SERVICE,	/* Perfetto's isn't there */
	ERROR_DISCONNECTED,	/* or has gone */
	ERROR_TIMED_OUT,
	ERROR_WRITES_FILE,	/* the two reasons why a session can't be read */
	ERROR_STOPPED,
	ERROR_UNPROBEABLE,	/* the two reasons why an instruction gets no probe */
	ERROR_STALE,
};

GQuark error_domain(void);

/* The positive errno that stands for @error outside this program. */
int error_number(const GError *error);

/* Sets *@err and returns false, so that a failing function can end in one line. */
bool error_set(GError **err, enum error_kind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Takes over @later, which may be NULL. If *@first is set already, its message grows. */
void error_join(GError **first, GError *later);

/*
 * For a search that will be tried again: frees @problem and returns true, unless it is the user's
 * mistake, which goes to *@err.
 */
bool error_may_pass(GError *problem, GError **err);

#endif
