// SPDX-License-Identifier: GPL-2.0
/* Compares the unguided report with the truth, on seeded random programs. */
#include "../accuracy/command.h"
#include "../accuracy/prediction.h"
#include "../accuracy/profiles.h"
#include "batches.h"
#include "findings.h"
#include "score.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#define TARGET		"random-target"
#define MIN_SECONDS	2
#define MAX_SECONDS	3600
/* The truth is measured until it is this sure, at 50% and at 90%, or for so many rounds. */
#define HALF_MARGIN	0.003
#define CURVE_MARGIN	0.006
#define MAX_ROUNDS	8

enum level { BASE, HALF, CURVE, LEVELS };

struct seeds {
	guint64 first, last;
};

struct summary {
	struct score score;
	double worst_curve_error;
	const char *worst_curve;
	unsigned int no_curve, rate_limited, spin_waits;
};

static const struct batches batches = { .settle_ms = 250, .count = 3, .ms = 300 };
static const unsigned int speedups[LEVELS] = { 0, REPORT_SPEEDUP, CURVE_SPEEDUP };

static double seconds = 20;
static char *keep;

static char *ask_target(const char *option, const char *seed)
{
	g_autofree char *program = subject_path(TARGET);

	return g_strchomp(COMMAND_OUTPUT(program, option, seed));
}

static void time_level(struct subject *subject, enum level level, struct pairs *times)
{
	subject->control->speedup = speedups[level];
	batches_time(&batches, subject->control, &times[level]);
}

static void refine_truth(struct subject *subject, struct pairs *times)
{
	for (unsigned int round = 1; round < MAX_ROUNDS; round++) {
		bool half = round == 1 || batches_gain(&times[BASE], &times[HALF]).margin > HALF_MARGIN;
		bool curve = batches_gain(&times[BASE], &times[CURVE]).margin > CURVE_MARGIN;

		if (half || curve)
			time_level(subject, BASE, times);
		if (half)
			time_level(subject, HALF, times);
		if (curve)
			time_level(subject, CURVE, times);
	}
}

/* The truth is timed on both sides of the profile, in case the program has two steady states. */
static struct findings measure(const char *seed, const char *folder, struct pairs *times)
{
	g_autofree char *profile = profiles_new(folder, seed, "jsonl");
	g_autofree char *hot_line = ask_target("--hot-line", NULL);
	json_auto_t *report = NULL;
	struct subject subject;

	if (!subject_start(&subject, TARGET, seed, NULL))
		errx(1, "the program of seed %s makes no progress", seed);
	time_level(&subject, CURVE, times);
	time_level(&subject, HALF, times);
	time_level(&subject, BASE, times);
	report = prediction_report(&subject, seconds, profile, NULL);
	refine_truth(&subject, times);
	subject_stop(&subject);
	if (!keep)
		unlink(profile);
	return findings_read(report, hot_line);
}

static void add_curve(struct summary *summary, const char *name, struct estimate truth, double gain)
{
	printf(" %.1f ± %.1f |", 100 * truth.value, 100 * truth.margin);
	if (isnan(gain)) {
		summary->no_curve++;
		printf(" none | |");
		return;
	}
	printf(" %.1f | %+.1f |", 100 * gain, 100 * (gain - truth.value));
	if (fabs(gain - truth.value) >= summary->worst_curve_error) {
		summary->worst_curve_error = fabs(gain - truth.value);
		summary->worst_curve = g_intern_string(name);
	}
}

static void add_verdicts(struct summary *summary, const struct findings *findings)
{
	summary->rate_limited += findings->rate_limited;
	summary->spin_waits += !!findings->spin_wait;
	if (findings->rate_limited)
		printf(" rate-limited");
	if (findings->spin_wait)
		printf(" spin-wait at %s", findings->spin_wait);
	printf(" |");
}

static void run_seed(struct summary *summary, guint64 number, const char *folder)
{
	g_autofree char *seed = g_strdup_printf("%" G_GUINT64_FORMAT, number);
	g_autofree char *name = g_strconcat("seed ", seed, NULL);
	g_autofree char *description = ask_target("--describe", seed);
	struct pairs times[LEVELS] = {};
	struct findings findings = measure(seed, folder, times);

	printf("| %s |", seed);
	score_add(&summary->score, name, batches_gain(&times[BASE], &times[HALF]), findings.reading);
	add_curve(summary, name, batches_gain(&times[BASE], &times[CURVE]), findings.curve);
	add_verdicts(summary, &findings);
	printf(" %.0f | %s |\n", pairs_ratio(&times[BASE]).value, description);
}

static void print_heading(void)
{
	printf("Gains in percent and errors in points, at 50%% and then at 90%%, after %g s.\n", seconds);
	puts("In a program, times are in µs and a slash is a barrier.\n");
	printf("| Seed |%s True at 90%% | The curve | Its error | False verdicts | %s\n",
	       SCORE_HEADINGS, "µs a visit | Program |");
	puts("|--:|" SCORE_COLUMNS "--:|--:|--:|---|--:|---|");
}

static void print_summary(struct summary *summary)
{
	score_finish(&summary->score);
	if (summary->worst_curve)
		printf("- Worst error at 90%%: %.1f (%s).\n", 100 * summary->worst_curve_error,
		       summary->worst_curve);
	printf("- Rows whose curve has no point at 90%%: %u.\n", summary->no_curve);
	printf("- Programs with false verdicts: %u rate-limited, %u with a spin-wait.\n",
	       summary->rate_limited, summary->spin_waits);
}

static struct seeds parse_seeds(const char *text)
{
	g_auto(GStrv) ends = g_strsplit(text, "-", 2);
	struct seeds seeds;

	if (!*text || !g_ascii_string_to_unsigned(ends[0], 10, 0, G_MAXUINT32, &seeds.first, NULL) ||
	    !g_ascii_string_to_unsigned(ends[1] ?: ends[0], 10, seeds.first, G_MAXUINT32,
					&seeds.last, NULL))
		errx(2, "'%s' is not a seed or a rising range of them, such as 7 or 1-100", text);
	return seeds;
}

static GArray *parse_arguments(int argc, char **argv)
{
	g_autoptr(GOptionContext) context = g_option_context_new("[FIRST[-LAST]...]");
	GArray *ranges = g_array_new(false, false, sizeof(struct seeds));
	const GOptionEntry entries[] = {
		{ "seconds", 0, 0, G_OPTION_ARG_DOUBLE, &seconds, "Length of each profile (20)", "S" },
		{ "keep", 0, 0, G_OPTION_ARG_FILENAME, &keep, "Keep the profiles in this folder",
		  "DIR" },
		{}
	};
	GError *error = NULL;

	g_option_context_set_summary(context, "Profiles the programs of these seeds, or of 1-100.");
	g_option_context_add_main_entries(context, entries, NULL);
	if (!g_option_context_parse(context, &argc, &argv, &error))
		errx(2, "%s; see --help", error->message);
	if (!(seconds >= MIN_SECONDS && seconds <= MAX_SECONDS))
		errx(2, "--seconds is %g, and must be %d to %d", seconds, MIN_SECONDS, MAX_SECONDS);
	for (int i = 1; i < MAX(argc, 2); i++) {
		struct seeds seeds = parse_seeds(i < argc ? argv[i] : "1-100");

		g_array_append_val(ranges, seeds);
	}
	return ranges;
}

int main(int argc, char **argv)
{
	g_autoptr(GArray) ranges = parse_arguments(argc, argv);
	g_autofree char *folder = profiles_folder(keep);
	struct summary summary = {};

	setlinebuf(stdout);
	print_heading();
	for (unsigned int i = 0; i < ranges->len; i++) {
		struct seeds seeds = g_array_index(ranges, struct seeds, i);

		for (guint64 seed = seeds.first; seed <= seeds.last; seed++)
			run_seed(&summary, seed, folder);
	}
	print_summary(&summary);
	if (!keep)
		rmdir(folder);
	return 0;
}
