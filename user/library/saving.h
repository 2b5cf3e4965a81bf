/* SPDX-License-Identifier: GPL-2.0 */
/* Writes an answer to a file: only once it is whole, and never over other work. */
#ifndef LIBRARY_SAVING_H
#define LIBRARY_SAVING_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

/* Where to write it first, for fclose(); or NULL. */
FILE *saving_begin(GError **err);

/*
 * Copies @draft to @path; "-" is standard output. A file that isn't empty is replaced only if it
 * begins with @own_start, which may be NULL.
 */
bool saving_finish(FILE *draft, const char *path, const char *own_start, GError **err);

#endif
