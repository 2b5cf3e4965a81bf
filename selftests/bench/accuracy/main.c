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

/* For each second of the unguided run. Coz is told the line, and so needs less. */
#define TRUTH_SHARE	0.3
#define COZ_SHARE	0.3

/* A truth that is less sure than this gets up to so many more turns. */
#define TRUTH_MARGIN	0.005
#define MORE_TURNS	10

static const struct speedups speedups = { MAX_SPEEDUPS, { REPORT_SPEEDUP, STEEP_SPEEDUP } };

static struct reading predict(const struct settings *settings, const struct subject *subject,
			      const char *folder, int run)
{
	g_autofree char *suffix = g_strdup_printf("%d.jsonl", run + 1);
	g_autofree char *profile = profiles_new(folder, subject->name, suffix);
	struct reading reading = settings->fixed_line ?
				 prediction_fixed(subject, settings->seconds, profile) :
				 prediction_unguided(subject, settings->seconds, profile);

	if (!settings->keep)
		unlink(profile);
	return reading;
}

static void ask_coz(const struct settings *settings, const char *name, const char *folder,
		    struct estimate *gains)
{
	g_autofree char *profile = profiles_new(folder, name, "coz");

	peer_record(name, &speedups, settings->seconds * COZ_SHARE, profile);
	peer_read(profile, &speedups, gains);
	if (!settings->keep)
		unlink(profile);
}

static void compare(const struct settings *settings, const char *name, const char *folder,
		    struct table *table)
{
	g_autofree struct reading *readings = g_new(struct reading, settings->runs);
	double truth_seconds = settings->seconds * TRUTH_SHARE / 2;
	struct pairs truth[MAX_SPEEDUPS] = {};
	struct row row = { .workload = name };
	struct subject subject;

	if (!subject_start(&subject, "workload", name, NULL))
		errx(1, "%s makes no progress", name);
	subject_time(&subject, &speedups, truth_seconds, truth);
	for (int run = 0; run < settings->runs; run++)
		readings[run] = predict(settings, &subject, folder, run);
	subject_time(&subject, &speedups, truth_seconds, truth);
	for (int turn = 0; turn < MORE_TURNS && pairs_gain(&truth[0]).margin > TRUTH_MARGIN; turn++)
		subject_time(&subject, &speedups, truth_seconds, truth);
	subject_stop(&subject);
	if (settings->with_coz)
		ask_coz(settings, name, folder, row.coz);
	for (unsigned int i = 0; i < speedups.count; i++)
		row.truth[i] = pairs_gain(&truth[i]);
	for (int run = 0; run < settings->runs; run++) {
		row.report = readings[run];
		table_add(table, &row);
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
