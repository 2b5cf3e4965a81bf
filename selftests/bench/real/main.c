// SPDX-License-Identifier: GPL-2.0
/*
 * Compares the unguided report with the truth, on real programs. One function does its work twice,
 * so its gain at 50% is that of doing it once, which the control block switches to.
 */
#include "../accuracy/prediction.h"
#include "../accuracy/profiles.h"
#include "../random/batches.h"
#include "../random/score.h"

#include <err.h>
#include <stdio.h>
#include <unistd.h>

#define MIN_SECONDS	2
#define MAX_SECONDS	3600
/* The truth is measured until it is this sure, or for so many rounds to a second of the profile. */
#define TRUTH_MARGIN	0.005
#define MOST_ROUNDS	0.7

struct target {
	const char *program;
	const char *function;	/* one that scripts/doubled-programs.sh doubles */
	const char *role;
};

static const struct target targets[] = {
	{ "redis", "lpFind", "scans a hash for HMGET" },
	{ "redis", "redisPopcount", "the loop of BITCOUNT" },
	{ "redis", "zzlStrtod", "calls libc for ZCOUNT" },
	{ "memcached", "MurmurHash3_x86_32", "in the workers, under no lock" },
	{ "memcached", "assoc_find", "under the locks of many items" },
	{ "memcached", "_store_item_copy_data", "under the lock of an item that all append to" },
	{ "sqlite", "likeFunc", "on each thread's own connection" },
	{ "sqlite", "sqlite3BtreeIndexMoveto", "under a shared connection's mutex" },
	{ "sqlite", "replaceFunc", "in a background thread" },
	{ "zstd", "ZSTD_encodeSequences", "in the four workers" },
	{ "zstd", "ZSTD_compressLiterals", "in the four workers" },
	{ "zstd", "findSynchronizationPoint", "in the thread that feeds them" },
};

static const struct batches batches = { .settle_ms = 100, .count = 3, .ms = 150 };
/* Its jobs are long, and several are under way at once. */
static const struct batches zstd_batches = { .settle_ms = 400, .count = 2, .ms = 600 };

static double seconds = 20;
static gboolean truth_only;
static char *keep;

struct times {
	struct pairs twice, once;
};

static void time_program(struct subject *subject, const struct target *target, bool twice,
			 struct times *times)
{
	subject->control->speedup = twice ? 0 : REPORT_SPEEDUP;
	batches_time(g_str_equal(target->program, "zstd") ? &zstd_batches : &batches,
		     subject->control, twice ? &times->twice : &times->once);
}

/* The function that holds both copies of the work. */
static struct reading read_function(const json_t *report, const struct target *target)
{
	g_autofree char *suffix = g_strdup_printf(":%s_once", target->function);
	const json_t *results = json_object_get(report, "results");

	for (size_t i = 0; i < json_array_size(results); i++) {
		const json_t *result = json_array_get(results, i);
		const char *function = json_string_value(json_object_get(result, "function"));

		if (g_str_has_suffix(function ?: "", suffix))
			return report_reading(result, i + 1);
	}
	return report_read(report, suffix, "throughput");
}

static struct reading predict(const struct subject *subject, const struct target *target,
			      const char *folder)
{
	g_autofree char *name = g_strjoin("-", target->program, target->function, NULL);
	g_autofree char *profile = profiles_new(folder, name, "jsonl");
	json_auto_t *report = prediction_report(subject, seconds, profile, NULL);

	if (!keep)
		unlink(profile);
	return read_function(report, target);
}

/* The truth is timed on both sides of the profile, in case the program has two steady states. */
static void run_target(struct score *score, const struct target *target, const char *folder)
{
	g_autofree char *name = g_strjoin(":", target->program, target->function, NULL);
	struct reading reading = {};
	struct times times = {};
	struct subject subject;
	struct estimate truth = {};

	if (!subject_start(&subject, "real-start", name, NULL))
		errx(1, "%s makes no progress", name);
	time_program(&subject, target, false, &times);
	time_program(&subject, target, true, &times);
	if (!truth_only)
		reading = predict(&subject, target, folder);
	for (unsigned int round = 1; round < MOST_ROUNDS * seconds; round++) {
		time_program(&subject, target, round % 2, &times);
		time_program(&subject, target, !(round % 2), &times);
		truth = batches_gain(&times.twice, &times.once);
		if (truth.margin <= TRUTH_MARGIN)
			break;
	}
	subject_stop(&subject);
	printf("| %s | %s | %.0f |", name, target->role, pairs_ratio(&times.twice).value);
	if (truth_only)
		printf(" %.1f ± %.1f |", 100 * truth.value, 100 * truth.margin);
	else
		score_add(score, name, truth, reading);
	putchar('\n');
}

static bool is_named(const struct target *target, const char *name)
{
	g_auto(GStrv) parts = g_strsplit(name, ":", 2);

	return !g_strcmp0(parts[0], target->program) &&
	       (!parts[1] || g_str_equal(parts[1], target->function));
}

static GPtrArray *choose_targets(char **names)
{
	GPtrArray *chosen = g_ptr_array_new();

	do {
		unsigned int before = chosen->len;

		for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
			if (!*names || is_named(&targets[i], *names))
				g_ptr_array_add(chosen, (void *)&targets[i]);
		if (chosen->len == before)
			errx(2, "there is no program or target '%s'; --help lists them", *names);
	} while (*names && *++names);
	return chosen;
}

static GPtrArray *parse_arguments(int argc, char **argv)
{
	g_autoptr(GOptionContext) context = g_option_context_new("[PROGRAM[:TARGET]...]");
	g_autoptr(GString) list = g_string_new("Targets:\n");
	const GOptionEntry entries[] = {
		{ "seconds", 0, 0, G_OPTION_ARG_DOUBLE, &seconds, "Length of each profile (20)", "S" },
		{ "truth-only", 0, 0, G_OPTION_ARG_NONE, &truth_only, "Profile nothing", NULL },
		{ "keep", 0, 0, G_OPTION_ARG_FILENAME, &keep, "Keep the profiles in this folder",
		  "DIR" },
		{}
	};
	GError *error = NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
		g_string_append_printf(list, "  %s:%s, %s\n", targets[i].program,
				       targets[i].function, targets[i].role);
	g_option_context_set_description(context, list->str);
	g_option_context_add_main_entries(context, entries, NULL);
	if (!g_option_context_parse(context, &argc, &argv, &error))
		errx(2, "%s; see --help", error->message);
	if (!(seconds >= MIN_SECONDS && seconds <= MAX_SECONDS))
		errx(2, "--seconds is %g, and must be %d to %d", seconds, MIN_SECONDS, MAX_SECONDS);
	return choose_targets(argv + 1);
}

int main(int argc, char **argv)
{
	g_autoptr(GPtrArray) chosen = parse_arguments(argc, argv);
	g_autofree char *folder = profiles_folder(keep);
	struct score score = {};

	setlinebuf(stdout);
	puts("Gains in percent and errors in points, from doing a doubled function's work once.");
	if (!truth_only)
		printf("Each report is of %g s, with default options.\n", seconds);
	printf("\n| Target | Role | µs a visit |%s\n", truth_only ? " True |" : SCORE_HEADINGS);
	printf("|---|---|--:|%s\n", truth_only ? "--:|" : SCORE_COLUMNS);
	for (unsigned int i = 0; i < chosen->len; i++)
		run_target(&score, chosen->pdata[i], folder);
	if (!truth_only)
		score_finish(&score);
	if (!keep)
		rmdir(folder);
	return 0;
}
