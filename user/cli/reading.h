/* SPDX-License-Identifier: GPL-2.0 */
/* What the subcommands that read profiles share. */
#ifndef CLI_READING_H
#define CLI_READING_H

#include "profile/profile.h"

/* Returns the operands, at least @least of them, for g_strfreev(); or NULL. */
char **reading_parse(int argc, char **argv, const GOptionEntry *options, const char *operands,
		     const char *summary, unsigned int least, GError **err);

/* NULL on failure. */
bool reading_add(struct profile *profile, char *const *paths, GError **err);
struct profile *reading_load(char *const *paths, GError **err);

/* Says on standard error what the data lacks. */
void reading_tell_notes(const struct profile *profile);

#endif
