/* SPDX-License-Identifier: GPL-2.0 */
/* The command line of the subcommands that read profiles. */
#ifndef CLI_READING_H
#define CLI_READING_H

#include <glib.h>

/* Returns the operands, at least @least of them, for g_strfreev(); or NULL. */
char **reading_parse(int argc, char **argv, const GOptionEntry *options, const char *operands,
		     const char *summary, unsigned int least, GError **err);

#endif
