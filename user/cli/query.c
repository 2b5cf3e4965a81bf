// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/reading.h"
#include "view/query_rows.h"

static sqlite3 *open_database(char *const *paths, GError **err)
{
	sqlite3 *database = NULL;
	struct dataset dataset;

	dataset_init(&dataset);
	if (reading_add(dataset.profile, paths, err)) {
		reading_tell_notes(dataset.profile);
		database = database_open(&dataset, err);
	}
	dataset_clear(&dataset);
	return database;
}

int command_query(int argc, char **argv, GError **err)
{
	int csv = false, json = false;
	const GOptionEntry options[] = {
		{ "csv", 0, 0, G_OPTION_ARG_NONE, &csv, "Print the rows as CSV", NULL },
		{ "json", 0, 0, G_OPTION_ARG_NONE, &json, "Print the rows as JSON", NULL },
		{ 0 }
	};
	g_auto(GStrv) words = reading_parse(argc, argv, options, "SQL FILE...",
		"Ask SQLite about profiles (runs, experiments, throughput, latency, samples, results)\n"
		"and a Perfetto trace (process, thread, slice, counter, sched, track, args, flow).",
		2, err);
	sqlite3_stmt *statement;
	sqlite3 *database;
	bool ok;

	if (!words)
		return EXIT_USAGE;
	if (csv && json) {
		error_set(err, ERROR_USAGE, "--csv and --json exclude each other\nChoose one.");
		return EXIT_USAGE;
	}
	database = open_database(words + 1, err);
	statement = database ? database_prepare(database, words[0], err) : NULL;
	ok = statement && (csv ? view_query_csv(stdout, statement, err) :
			   json ? view_query_json(stdout, statement, err) :
				  view_query_table(stdout, statement, err));
	sqlite3_finalize(statement);
	sqlite3_close(database);
	return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
