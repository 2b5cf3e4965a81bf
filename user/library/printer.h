/* SPDX-License-Identifier: GPL-2.0 */
/* The caller's struct cozctl_printer, while an answer is written to it. */
#ifndef LIBRARY_PRINTER_H
#define LIBRARY_PRINTER_H

#include <cozctl.h>

#include "profile/profile.h"
#include "view/terminal.h"

struct printer {
	struct terminal terminal;	/* the caller's stream, or a draft for @path */
	enum cozctl_format format;	/* never the default */
	const char *path;
	FILE *notes;
};

/* The formats that a function has, for printer_open(). The first is its default. */
#define PRINTER_FORMATS(...) ((const enum cozctl_format[]){ __VA_ARGS__, COZCTL_AS_DEFAULT })

bool printer_open(struct printer *printer, const struct cozctl_printer *theirs,
		  const enum cozctl_format *formats, GError **err);

/* Completes the output, unless the work failed with @error. Returns 0 or a negative errno. */
int printer_close(struct printer *printer, const GError *error);

/* Tells the caller what @profile lacks. */
void printer_tell_notes(const struct printer *printer, const struct profile *profile);

#endif
