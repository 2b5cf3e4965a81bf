// SPDX-License-Identifier: GPL-2.0
#include "base/error.h"
#include "cli/commands.h"
#include "cli/printing.h"
#include "cli/reading.h"

int command_query(int argc, char **argv, GError **err)
{
	int csv = false, json = false;
	const GOptionEntry options[] = {
		{ "csv", 0, 0, G_OPTION_ARG_NONE, &csv, "Print the rows as CSV", NULL },
		{ "json", 0, 0, G_OPTION_ARG_NONE, &json, "Print the rows as JSON", NULL },
		{ 0 }
	};
	g_auto(GStrv) words = reading_parse(argc, argv, options, "SQL FILE...",
		"Ask SQLite about profiles (runs, experiments, throughput, latency, samples, results, shares)\n"
		"and a Perfetto trace (process, thread, slice, counter, sched, track, args, flow).",
		2, err);
	struct cozctl_printer printer = printing_to(NULL, json ? COZCTL_AS_JSON : COZCTL_AS_TABLE);

	if (!words)
		return EXIT_USAGE;
	if (csv && json) {
		error_set(err, ERROR_USAGE, "--csv and --json exclude each other\nChoose one.");
		return EXIT_USAGE;
	}
	if (csv)
		printer.format = COZCTL_AS_CSV;
	return printing_status(cozctl_query(words[0], (const char *const *)words + 1, &printer),
			       err);
}
