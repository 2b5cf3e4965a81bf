// SPDX-License-Identifier: GPL-2.0
#include "base/error.h"
#include "cli/commands.h"
#include "cli/printing.h"
#include "cli/reading.h"

int command_diff(int argc, char **argv, GError **err)
{
	int json = false;
	const GOptionEntry options[] = {
		{ "json", 0, 0, G_OPTION_ARG_NONE, &json, "Print it as JSON", NULL },
		{ 0 }
	};
	g_auto(GStrv) paths = reading_parse(argc, argv, options, "BEFORE AFTER",
					    "Tell whether a change delivered, and what is next.", 2,
					    err);
	struct cozctl_printer printer = printing_to(NULL, json ? COZCTL_AS_JSON : COZCTL_AS_TABLE);

	if (!paths)
		return EXIT_USAGE;
	if (paths[2]) {
		error_set(err, ERROR_USAGE, "more than two profiles given\n%s",
			  "Join each side's files first, with: cozctl export --format v1");
		return EXIT_USAGE;
	}
	return printing_status(cozctl_diff((const char *[]){ paths[0], NULL },
					   (const char *[]){ paths[1], NULL }, &printer), err);
}
