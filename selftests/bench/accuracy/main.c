// SPDX-License-Identifier: GPL-2.0
/*
 * Compares cozctl's predictions with the truth, on one running process. The truth is measured before
 * and after them, so that a drift cancels. Coz must launch its target, so its turn comes last.
 */
#include "peer.h"
#include "prediction.h"
#include "profiles.h"
#include "settings.h"
#include "table.h"

#include <err.h>
#include <unistd.h>

/* For each second of the unguided run. Coz gets as long as the fixed line. */
#define TRUTH_SHARE	0.3
#define FIXED_SHARE	0.3

static const struct speedups speedups = { MAX_SPEEDUPS, { REPORT_SPEEDUP, 90 } };

static void compare(const struct settings *settings, const char *name, const char *folder,
		    struct table *table)
{
	g_autofree char *unguided = profiles_new(folder, name, "jsonl");
	g_autofree char *fixed = profiles_new(folder, name, "fixed.jsonl");
	g_autofree char *coz = profiles_new(folder, name, "coz");
	struct pairs truth[MAX_SPEEDUPS] = {};
	struct row row = { .workload = name };
	double seconds = settings->seconds;
	struct subject subject;

	if (!subject_start(&subject, "workload", name, NULL))
		errx(1, "%s makes no progress", name);
	subject_time(&subject, &speedups, seconds * TRUTH_SHARE / 2, truth);
	row.report = prediction_unguided(&subject, seconds, unguided);
	prediction_fixed(&subject, &speedups, seconds * FIXED_SHARE, fixed, row.fixed);
	subject_time(&subject, &speedups, seconds * TRUTH_SHARE / 2, truth);
	subject_stop(&subject);
	if (settings->with_coz) {
		peer_record(name, &speedups, seconds * FIXED_SHARE, coz);
		peer_read(coz, &speedups, row.coz);
	}
	for (unsigned int i = 0; i < speedups.count; i++)
		row.truth[i] = pairs_gain(&truth[i]);
	table_add(table, &row);
	if (!settings->keep) {
		unlink(unguided);
		unlink(fixed);
		unlink(coz);
	}
}

int main(int argc, char **argv)
{
	struct settings settings;
	struct table table;
	char *folder;

	settings_parse(&settings, argc, argv);
	if (settings.with_coz)
		peer_require();
	folder = profiles_folder(settings.keep);

	table_start(&table, settings.with_coz);
	for (char **name = settings.names; *name; name++)
		compare(&settings, *name, folder, &table);
	table_finish(&table);
	if (!settings.keep)
		rmdir(folder);
	g_free(folder);
	return 0;
}
