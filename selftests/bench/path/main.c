// SPDX-License-Identifier: GPL-2.0
/*
 * Compares the hot line's share of the critical path with the true slope of its gain near 0, on one
 * running process, and prints Markdown.
 */
#include "../accuracy/prediction.h"
#include "../accuracy/profiles.h"
#include "table.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#define MAX_SECONDS	3600

/* Below the first plateau of any workload, which is at 33%. */
#define TRUTH_SPEEDUP	20

/* A noisy workload's truth is measured again, until it is this narrow or has had its rounds. */
#define TRUTH_SECONDS	0.65
#define TRUTH_MARGIN	0.015
#define TRUTH_ROUNDS	30

static const struct speedups speedups = { 1, { TRUTH_SPEEDUP } };

static double seconds = 3;
static char *keep;

static struct estimate slope_of(const struct pairs *truth)
{
	struct estimate gain = pairs_gain(truth);

	return (struct estimate){ gain.value * 100 / TRUTH_SPEEDUP,
				  gain.margin * 100 / TRUTH_SPEEDUP };
}

/* A line that the path doesn't list has none of it. NAN if there is no path. */
static double share_in(const json_t *report, const char *line)
{
	json_t *targets, *target;
	size_t i;

	if (json_unpack((json_t *)report, "{s:[{s:o}]}", "paths", "targets", &targets))
		return NAN;
	json_array_foreach(targets, i, target)
		if (report_is_at(target, line))
			return json_number_value(json_object_get(target, "critical_share"));
	return 0;
}

static double measure_share(const struct subject *subject, const char *folder,
			    const char *extension, const char *flag)
{
	g_autofree char *profile = profiles_new(folder, subject->name, extension);
	json_auto_t *report = prediction_report(subject, seconds, profile, flag);

	if (!keep)
		unlink(profile);
	return share_in(report, subject_hot_line(subject->name));
}

static void compare(const char *name, const char *folder, struct table *table)
{
	struct row row = { .workload = name };
	struct subject subject;
	struct pairs truth = {};
	int rounds = 1;

	if (!subject_start(&subject, "workload", name, NULL))
		errx(1, "%s makes no progress", name);
	subject_time(&subject, &speedups, TRUTH_SECONDS, &truth);
	row.shares[RUN_DEFAULT] = measure_share(&subject, folder, "jsonl", NULL);
	row.shares[RUN_NO_PAUSE] = measure_share(&subject, folder, "no-pause.jsonl", "--no-pause");
	do {
		subject_time(&subject, &speedups, TRUTH_SECONDS, &truth);
		row.slope = slope_of(&truth);
	} while (row.slope.margin > TRUTH_MARGIN && ++rounds < TRUTH_ROUNDS);
	subject_stop(&subject);
	table_add(table, &row);
}

static char **parse(int argc, char **argv)
{
	g_autoptr(GOptionContext) context = g_option_context_new("[WORKLOAD...]");
	char **names = NULL;
	const GOptionEntry entries[] = {
		{ "seconds", 0, 0, G_OPTION_ARG_DOUBLE, &seconds, "Length of each run (3)", "S" },
		{ "keep", 0, 0, G_OPTION_ARG_FILENAME, &keep, "Keep the profiles there", "DIR" },
		{ G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_STRING_ARRAY, &names, "", NULL },
		{}
	};
	GError *error = NULL;

	g_option_context_add_main_entries(context, entries, NULL);
	if (!g_option_context_parse(context, &argc, &argv, &error))
		errx(2, "%s; see --help", error->message);
	if (!(seconds >= 1 && seconds <= MAX_SECONDS))
		errx(2, "--seconds is %g, and must be 1 to %d", seconds, MAX_SECONDS);
	return subject_choose(names, true);
}

int main(int argc, char **argv)
{
	g_auto(GStrv) names = parse(argc, argv);
	g_autofree char *folder = profiles_folder(keep);
	struct table table;

	setlinebuf(stdout);
	printf("The hot line's `critical_share` after %g s, against its slope when %d%% faster.\n\n",
	       seconds, TRUTH_SPEEDUP);
	table_start(&table);
	for (char **name = names; *name; name++)
		compare(*name, folder, &table);
	table_finish(&table);
	if (!keep)
		rmdir(folder);
	return 0;
}
