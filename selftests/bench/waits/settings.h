/* SPDX-License-Identifier: GPL-2.0 */
/* The benchmark's command line. */
#ifndef BENCH_WAITS_SETTINGS_H
#define BENCH_WAITS_SETTINGS_H

#include "rows.h"

#include <glib.h>

struct settings {
	double seconds;
	gboolean fixed_line;
	gboolean truth_only;
	char *keep;
	char **names;	/* of rows and groups, or NULL for all */
};

extern const char *const group_names[GROUPS];

/* Exits on a mistake, and after --help. */
void settings_parse(struct settings *settings, int argc, char **argv);
bool settings_choose(const struct settings *settings, const struct row *row);

#endif
