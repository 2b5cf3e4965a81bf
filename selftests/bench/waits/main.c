// SPDX-License-Identifier: GPL-2.0
/*
 * Compares the report with the truth for waits and quotas, and prints Markdown tables. The truth
 * is measured on the same process, before and after the profile.
 */
#include "../accuracy/command.h"
#include "../accuracy/profiles.h"
#include "../targets/results.h"
#include "settings.h"
#include "truth.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

/* In points. For --what-if, only the worst error has an aim. */
#define MEAN_AIM	1.5
#define WORST_AIM	3
#define WHAT_IF_AIM	4

struct outcome {
	struct pairs truth;
	struct reading reading;	/* with no rank if the report gives no gain */
	bool rerun;		/* with --fixed-line */
};

static struct errors {
	unsigned int count;
	double sum, worst;
} errors[GROUPS];

static struct settings settings;
static char *folder;
static bool failed;

/* A failure spoils only its own row. With no @option, the arguments end before it. */
static bool record(const struct scene *scene, const char *option, const char *target,
		   const char *profile)
{
	g_autofree char *pid = g_strdup_printf("%d", scene->subject.pid);
	g_autofree char *duration = g_strdup_printf("%.2f", settings.seconds);
	g_autofree char *complaint =
		COMMAND_OUTPUT("sh", "-c", "said=$(cozctl attach \"$@\" 2>&1) || echo \"$said\"", "sh",
			       pid, "-p", "progress", "-d", duration, "-o", profile, option, target);

	if (!*complaint)
		return true;
	fprintf(stderr, "%s: %s", scene->row->name, complaint);
	failed = true;
	return false;
}

static struct reading read_gain(const char *profile, const char *target)
{
	g_autoptr(GArray) results = results_load(profile, SCENE_PROGRAM);
	const struct result *result = results_find(results, target);

	/* A target that was never tried may be listed, with no interval. */
	if (!result || !(result->reading.low || result->reading.high))
		return (struct reading){ .verdict = "left out" };
	return result->reading;
}

static struct reading predict(const struct scene *scene, const char *option, const char *extension)
{
	g_autofree char *program = subject_path(SCENE_PROGRAM);
	g_autofree char *target = g_strchomp(COMMAND_OUTPUT(program, "--target", scene->row->name));
	g_autofree char *profile = profiles_new(folder, scene->row->name, extension);
	struct reading reading = { .verdict = "cozctl failed" };

	if (record(scene, option, target, profile))
		reading = read_gain(profile, target);
	if (!settings.keep)
		unlink(profile);
	return reading;
}

static void profile_scene(const struct scene *scene, struct outcome *outcome)
{
	const char *option = settings.fixed_line ? "--fixed-line" : NULL;

	if (scene->row->change != CHANGE_LINE)
		option = "--what-if";
	outcome->reading = predict(scene, option, "jsonl");
	/* Rightly passed over, but its gain must be true for one who asks. */
	outcome->rerun = !option && !outcome->reading.rank && scene->row->shape == SHAPE_BACKGROUND;
	if (outcome->rerun)
		outcome->reading = predict(scene, "--fixed-line", "fixed.jsonl");
}

static struct outcome measure(const struct row *row)
{
	struct outcome outcome = { .reading.verdict = "not profiled" };
	struct scene scene;

	scene_start(&scene, row);
	truth_time(&scene, &outcome.truth);
	if (!settings.truth_only)
		profile_scene(&scene, &outcome);
	truth_complete(&scene, &outcome.truth);
	scene_stop(&scene);
	return outcome;
}

static void compare(const struct row *row)
{
	struct outcome outcome = measure(row);
	struct estimate truth = pairs_gain(&outcome.truth);
	struct reading reading = outcome.reading;
	double error = 100 * (reading.gain - truth.value);
	struct errors *group = &errors[row->group];

	printf("| %s%s | %.2f | %.1f ± %.1f |", row->name, outcome.rerun ? " †" : "",
	       outcome.truth.base / outcome.truth.count / 1000, 100 * truth.value,
	       100 * truth.margin);
	if (reading.rank)
		printf(" %.1f (%.1f to %.1f) | %u |", 100 * reading.gain, 100 * reading.low,
		       100 * reading.high, reading.rank);
	else
		printf(" | |");
	if (!settings.truth_only) {
		printf(" %+.1f", error);
		group->count++;
		group->sum += fabs(error);
		group->worst = fmax(group->worst, fabs(error));
	}
	printf(" | %s |\n", reading.verdict ?: "");
}

static void print_group(enum group group)
{
	double mean = errors[group].sum / errors[group].count, worst = errors[group].worst;
	bool met = worst <= WHAT_IF_AIM;

	printf("| %s | %u | %.1f | %.1f | ", group_names[group], errors[group].count, mean, worst);
	if (group == GROUP_WHAT_IF) {
		printf("worst ≤ %d", WHAT_IF_AIM);
	} else {
		printf("mean ≤ %g, worst ≤ %d", MEAN_AIM, WORST_AIM);
		met = mean <= MEAN_AIM && worst <= WORST_AIM;
	}
	printf(": %s |\n", met ? "met" : "missed");
}

static void print_groups(void)
{
	puts("\nA row with no gain counts as 0. † From --fixed-line: the unguided run gave none.\n");
	puts("| Group | Rows | Mean error | Worst | Aim |");
	puts("|---|--:|--:|--:|---|");
	for (enum group group = 0; group < GROUPS; group++)
		if (errors[group].count)
			print_group(group);
}

int main(int argc, char **argv)
{
	settings_parse(&settings, argc, argv);
	folder = profiles_folder(settings.keep);
	setlinebuf(stdout);
	puts("Gains at 50% in percent and errors in points, with 95% intervals.\n");
	puts("| Row | ms a visit | True | The report | Rank | Error | Verdict |");
	puts("|---|--:|--:|--:|--:|--:|---|");
	for (const struct row *row = rows; row->name; row++) {
		if (!settings_choose(&settings, row))
			continue;
		if (scene_is_possible(row))
			compare(row);
		else
			printf("| %s | | | | | | needs a guest's devices |\n", row->name);
	}
	if (!settings.truth_only)
		print_groups();
	scene_remove_devices();
	if (!settings.keep)
		rmdir(folder);
	return failed;
}
