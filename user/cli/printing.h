/* SPDX-License-Identifier: GPL-2.0 */
/* What the subcommands share whose answer the library prints. */
#ifndef CLI_PRINTING_H
#define CLI_PRINTING_H

#include <cozctl.h>
#include <glib.h>

/* To @path, or to standard output if that is NULL. Notes go to standard error. */
struct cozctl_printer printing_to(const char *path, enum cozctl_format format);

/* The exit status for what such a function has just returned. An error goes to *@err. */
int printing_status(int result, GError **err);

#endif
