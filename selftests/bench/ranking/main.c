// SPDX-License-Identifier: GPL-2.0
/* Measures how soon cozctl and Coz rank the best of many hot lines first, and prints Markdown. */
#include "../accuracy/estimate.h"
#include "../overhead/process.h"
#include "race.h"

#include <err.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>

#define MAX_RUNS	1000
#define MIN_SECONDS	2
#define MAX_SECONDS	3600

#define TRUTH_SPEEDUP	50
#define TRUTH_PAIRS	8
#define TRUTH_SECONDS	0.1

#define MAX_RATIO	0.2
#define MIN_RIGHT	0.95
#define SOON_SECONDS	2

static const struct course courses[] = {
	{ "20", "ranking-target", "indexer.c", "ranking-target-coz" },
	{ "1000", "ranking-crawler", "crawler.c", NULL },
};

struct contestant {
	const char *name;
	double (*race)(const struct course *course, int best, double seconds);
	int runs;
	double seconds;
	double times[MAX_RUNS];		/* ascending; INFINITY for a run that ended wrong */
};

static struct estimate true_gain(const struct course *course, const char *role, const char *line)
{
	struct process target;
	struct pairs pairs = {};
	struct estimate gain;

	process_start(&target, NULL, course->program, WORDS(line));
	for (int pair = 0; pair < TRUTH_PAIRS; pair++) {
		double base = process_us_per_visit(&target, TRUTH_SECONDS);

		target.control->speedup = TRUTH_SPEEDUP;
		pairs_add(&pairs, base, process_us_per_visit(&target, TRUTH_SECONDS));
		target.control->speedup = 0;
	}
	process_kill(&target);
	gain = pairs_gain(&pairs);
	printf("| %s:%s, %s | %.1f%% ± %.1f |\n", course->source, line, role, 100 * gain.value,
	       100 * gain.margin);
	return gain;
}

static bool clearly_above(struct estimate a, struct estimate b)
{
	struct estimate lead = estimate_difference(a, b);

	return lead.value > lead.margin;
}

/* Really speeds up the contenders, and returns the line that is best by design. */
static int check_best_line(const struct course *course)
{
	g_autofree char *answer = process_ask(course->program, "--contenders");
	g_auto(GStrv) lines = g_strsplit(answer, " ", 0);
	struct estimate best, next, hottest;

	printf("| Line | True gain when %d%% faster |\n|---|---|\n", TRUTH_SPEEDUP);
	best = true_gain(course, "the best", lines[0]);
	next = true_gain(course, "the next best", lines[1]);
	hottest = true_gain(course, "with the most samples", lines[2]);
	if (!clearly_above(best, next) || !clearly_above(best, hottest))
		puts("\nThe best line was not clearly best here: the machine is too noisy.");
	return atoi(lines[0]);
}

static int compare_times(const void *a, const void *b)
{
	double first = *(const double *)a, second = *(const double *)b;

	return (first > second) - (first < second);
}

static void run(struct contestant *who, const struct course *course, int best)
{
	for (int i = 0; i < who->runs; i++)
		who->times[i] = who->race(course, best, who->seconds);
	qsort(who->times, who->runs, sizeof(*who->times), compare_times);
}

static int runs_within(const struct contestant *who, double seconds)
{
	int count = 0;

	while (count < who->runs && who->times[count] <= seconds)
		count++;
	return count;
}

/* A run that never got there counts as its length, and then the result is only a lower bound. */
static double quantile(const struct contestant *who, double fraction, bool *is_bound)
{
	double place = fraction * (who->runs - 1);
	double low = who->times[(int)floor(place)], high = who->times[(int)ceil(place)];

	*is_bound = isinf(high);
	low = fmin(low, who->seconds);
	return low + (fmin(high, who->seconds) - low) * (place - floor(place));
}

static void print_row(const struct contestant *who)
{
	printf("| %s | %d of %d, in %g s ", who->name, runs_within(who, who->seconds), who->runs,
	       who->seconds);
	for (int quarter = 0; quarter <= 4; quarter++) {
		bool is_bound;
		double seconds = quantile(who, quarter / 4.0, &is_bound);

		printf("| %s%.2f ", is_bound ? "> " : "", seconds);
	}
	puts("|");
}

static void print_ratio(const struct contestant *ours, const struct contestant *coz)
{
	bool at_least, at_most;
	double ratio = quantile(ours, 0.5, &at_least) / quantile(coz, 0.5, &at_most);
	bool met = ratio <= MAX_RATIO, unknown = met ? at_least : at_most;

	printf("| median time against Coz's | ");
	if (at_least && at_most)
		printf("unknown | ≤ %g | not shown |\n", MAX_RATIO);
	else
		printf("%s%.2f | ≤ %g | %s |\n", at_least ? "> " : at_most ? "< " : "", ratio,
		       MAX_RATIO, unknown ? "not shown" : met ? "met" : "missed");
}

static void compare(const struct course *course, struct contestant *ours, struct contestant *coz)
{
	bool with_coz = coz->runs && course->for_coz;
	int best, soon;

	printf("### %s hot lines\n\n", course->lines);
	best = check_best_line(course);
	printf("\nSeconds, in steps of %g, until the best line is first and stays there:\n\n",
	       RACE_STEP_SECONDS);
	puts("| Profiler | Runs that ended right | Least | 25% | Median | 75% | Most |");
	puts("|---|---|---|---|---|---|---|");
	run(ours, course, best);
	print_row(ours);
	if (with_coz) {
		run(coz, course, best);
		print_row(coz);
	}

	puts("\n| Measure | Result | Target | Verdict |\n|---|---|---|---|");
	if (with_coz)
		print_ratio(ours, coz);
	soon = runs_within(ours, SOON_SECONDS);
	printf("| runs within %d s | %d of %d | 19 of 20 | %s |\n\n", SOON_SECONDS, soon,
	       ours->runs, (double)soon / ours->runs >= MIN_RIGHT ? "met" : "missed");
}

static const struct course *find_course(const char *lines)
{
	for (size_t i = 0; i < G_N_ELEMENTS(courses); i++)
		if (g_str_equal(lines, courses[i].lines))
			return &courses[i];
	errx(2, "no program has '%s' hot lines; see --help", lines);
}

static void check(const struct contestant *who, const char *prefix, int min_runs)
{
	if (who->runs < min_runs || who->runs > MAX_RUNS)
		errx(2, "--%sruns is %d, and must be %d to %d", prefix, who->runs, min_runs,
		     MAX_RUNS);
	if (!(who->seconds >= MIN_SECONDS && who->seconds <= MAX_SECONDS))
		errx(2, "--%sseconds is %g, and must be %d to %d", prefix, who->seconds,
		     MIN_SECONDS, MAX_SECONDS);
}

/* Returns the one program that was asked for, or NULL for all. */
static const struct course *parse(struct contestant *ours, struct contestant *coz, int argc,
				  char **argv)
{
	g_autoptr(GOptionContext) context = g_option_context_new("[20|1000]");
	const GOptionEntry entries[] = {
		{ "runs", 0, 0, G_OPTION_ARG_INT, &ours->runs, "Runs of cozctl (20)", "N" },
		{ "seconds", 0, 0, G_OPTION_ARG_DOUBLE, &ours->seconds, "Length of each (12)",
		  "S" },
		{ "coz-runs", 0, 0, G_OPTION_ARG_INT, &coz->runs,
		  "Runs of Coz, on 20 lines only; 0 leaves it out (3)", "N" },
		{ "coz-seconds", 0, 0, G_OPTION_ARG_DOUBLE, &coz->seconds, "Length of each (60)",
		  "S" },
		{}
	};
	GError *error = NULL;

	g_option_context_add_main_entries(context, entries, NULL);
	if (!g_option_context_parse(context, &argc, &argv, &error))
		errx(2, "%s; see --help", error->message);
	if (argc > 2)
		errx(2, "name one program, or none for both; see --help");
	check(ours, "", 1);
	check(coz, "coz-", 0);
	return argc > 1 ? find_course(argv[1]) : NULL;
}

int main(int argc, char **argv)
{
	struct contestant ours = { .name = "cozctl", .race = race_ours, .runs = 20, .seconds = 12 };
	struct contestant coz = { .name = "Coz", .race = race_coz, .runs = 3, .seconds = 60 };
	const struct course *only = parse(&ours, &coz, argc, argv);

	setlinebuf(stdout);
	for (size_t i = 0; i < G_N_ELEMENTS(courses); i++)
		if (!only || only == &courses[i])
			compare(&courses[i], &ours, &coz);
	return 0;
}
