// SPDX-License-Identifier: GPL-2.0
/*
 * Compares the report with the truth for callers, subsystems and the kernel, and prints a Markdown
 * table. The truth is measured on the same process, before and after the profile.
 */
#include "../accuracy/command.h"
#include "../accuracy/profiles.h"
#include "../accuracy/subject.h"
#include "results.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#define TRUTH_SECONDS	2
#define MIN_SECONDS	2
#define MAX_SECONDS	3600
#define LEADERS_SHOWN	5

struct method {
	const char *program;
	const char *option;	/* of cozctl, or NULL */
	const char *value;	/* NULL for the program's target */
	double seconds;
	double max_error;	/* in points */
	unsigned int max_rank;	/* 0 for any */
};

static const struct method unguided = { "targets-target", NULL, NULL, 20, 1.5, 0 };
static const struct method by_function = {
	"targets-target", "--granularity", "function", 20, 1.5, 0
};

static const struct method what_if = { "targets-target", "--what-if", NULL, 10, 2, 0 };
static const struct method sqlite = { "targets-sqlite", NULL, NULL, 15, 2, 3 };

static const struct row {
	const char *name;
	const struct method *method;
	const char *summary;
} rows[] = {
	{ "qsort", &unguided, "a qsort line whose comparator is in scope" },
	{ "outer", &by_function, "a function with 35% of the time, and 25% in a callee" },
	{ "call-line", &unguided, "the line that calls that function" },
	{ "recursion", &unguided, "a call line 200 frames up" },
	{ "line", &what_if, "a call line, on the slower of two threads at a barrier" },
	{ "function", &what_if, "a function and its callee, on such a thread" },
	{ "library-function", &what_if, "one of a shared library's functions" },
	{ "call", &what_if, "a callee beneath one of its two callers, on such a thread" },
	{ "file", &what_if, "a folder of two source files, on such a thread" },
	{ "binary", &what_if, "a shared library, on such a thread" },
	{ "process", &what_if, "a backend, whose client works during part of its wait" },
	{ "kernel", &what_if, "two costly system calls" },
	{ "syscall", &what_if, "one of the two, on such a thread" },
	{ "kernel-function", &what_if, "a function beneath two of three system calls" },
	{ "sqlite", &sqlite, "SQLite, preparing each statement anew" },
	{}
};

static struct {
	double seconds;		/* 0 for each row's own */
	char *keep;
	char **names;
} settings;

/* The spellings of what the program can really speed up, for g_strfreev(). */
static char **ask_targets(const struct row *row)
{
	g_autofree char *program = subject_path(row->method->program);
	g_autofree char *text = COMMAND_OUTPUT(program, "--target", row->name);

	return g_strsplit(g_strchomp(text), "\n", 0);
}

/* With no option, the arguments end before it. */
static void record(const struct subject *subject, const struct method *method, const char *target,
		   const char *profile)
{
	g_autofree char *pid = g_strdup_printf("%d", subject->pid);
	g_autofree char *duration = g_strdup_printf("%.2f", settings.seconds ?: method->seconds);

	g_free(COMMAND_OUTPUT("cozctl", "attach", pid, "-p", "progress", "-d", duration,
			      "-o", profile, method->option, method->value ?: target));
}

/* Returns the true gain. */
static struct estimate measure(const struct row *row, const char *target, const char *profile)
{
	static const struct speedups halved = { 1, { REPORT_SPEEDUP } };
	struct subject subject;
	struct pairs truth = {};

	if (!subject_start(&subject, row->method->program, row->name, NULL))
		errx(1, "%s makes no progress", row->name);
	subject_time(&subject, &halved, TRUTH_SECONDS / 2.0, &truth);
	record(&subject, row->method, target, profile);
	subject_time(&subject, &halved, TRUTH_SECONDS / 2.0, &truth);
	subject_stop(&subject);
	return pairs_gain(&truth);
}

static const struct result *best_ranked(const GArray *results, char **targets)
{
	const struct result *best = NULL;

	for (char **target = targets; *target; target++) {
		const struct result *result = results_find(results, *target);

		if (result && (!best || result->reading.rank < best->reading.rank))
			best = result;
	}
	return best;
}

static void print_reading(const struct method *method, struct reading reading, double truth)
{
	double error = 100 * (reading.gain - truth);
	bool met = fabs(error) <= method->max_error &&
		   (!method->max_rank || reading.rank <= method->max_rank);

	printf(" %.1f (%.1f to %.1f) | %u | %+.1f | ± %g", 100 * reading.gain, 100 * reading.low,
	       100 * reading.high, reading.rank, error, method->max_error);
	if (method->max_rank)
		printf(", rank ≤ %u", method->max_rank);
	printf(": %s |", met ? "met" : "missed");
}

static void note_leaders(GString *notes, const char *name, const GArray *results)
{
	g_string_append_printf(notes, "\nThe first rows of %s:\n\n", name);
	for (unsigned int rank = 1; rank <= LEADERS_SHOWN; rank++) {
		const struct result *result = results_row(results, rank);

		if (result)
			g_string_append_printf(notes, "%u. `%s` %.1f\n", rank, result->target,
					       100 * result->reading.gain);
	}
}

static void compare(const struct row *row, const char *folder, GString *notes)
{
	g_autofree char *profile = profiles_new(folder, row->name, "jsonl");
	g_auto(GStrv) targets = ask_targets(row);
	struct estimate truth = measure(row, targets[0], profile);
	g_autoptr(GArray) results = results_load(profile, row->method->program);
	const struct result *result = best_ranked(results, targets);
	const struct result *headline = results_row(results, 1);

	printf("| %s | `%s` | %.1f ± %.1f |", row->name, result ? result->target : targets[0],
	       100 * truth.value, 100 * truth.margin);
	if (result)
		print_reading(row->method, result->reading, truth.value);
	else
		printf(" left out | | | missed |");
	printf(" `%s` |\n", headline ? headline->target : "none");
	if (row->method->max_rank)
		note_leaders(notes, row->name, results);
	if (!settings.keep)
		unlink(profile);
}

static const struct row *find_row(const char *name)
{
	for (const struct row *row = rows; row->name; row++)
		if (g_str_equal(row->name, name))
			return row;
	errx(2, "there is no row '%s'; for the names, see --help", name);
}

static void parse(int argc, char **argv)
{
	g_autoptr(GOptionContext) context = g_option_context_new("[ROW...]");
	g_autoptr(GString) list = g_string_new("Rows:\n");
	const GOptionEntry entries[] = {
		{ "seconds", 0, 0, G_OPTION_ARG_DOUBLE, &settings.seconds,
		  "Length of each run (20; 10 with --what-if; 15 for SQLite)", "S" },
		{ "keep", 0, 0, G_OPTION_ARG_FILENAME, &settings.keep,
		  "Keep the profiles in this folder", "DIR" },
		{ G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_STRING_ARRAY, &settings.names, "", NULL },
		{}
	};
	GError *error = NULL;

	for (const struct row *row = rows; row->name; row++)
		g_string_append_printf(list, "  %-17s %s\n", row->name, row->summary);
	g_option_context_set_description(context, list->str);
	g_option_context_add_main_entries(context, entries, NULL);
	if (!g_option_context_parse(context, &argc, &argv, &error))
		errx(2, "%s; see --help", error->message);
	if (settings.seconds &&
	    !(settings.seconds >= MIN_SECONDS && settings.seconds <= MAX_SECONDS))
		errx(2, "--seconds is %g, and must be %d to %d", settings.seconds, MIN_SECONDS,
		     MAX_SECONDS);
	for (char **name = settings.names; name && *name; name++)
		find_row(*name);
}

int main(int argc, char **argv)
{
	g_autoptr(GString) notes = g_string_new(NULL);
	g_autofree char *folder = NULL;

	parse(argc, argv);
	folder = profiles_folder(settings.keep);
	setlinebuf(stdout);
	puts("Gains at 50% in percent and errors in points, with 95% intervals.\n");
	puts("| Row | Target | True | The report | Rank | Error | Aim | The report's first row |");
	puts("|---|---|--:|--:|--:|--:|---|---|");
	for (const struct row *row = rows; row->name; row++)
		if (!settings.names ||
		    g_strv_contains((const char *const *)settings.names, row->name))
			compare(row, folder, notes);
	fputs(notes->str, stdout);
	if (!settings.keep)
		rmdir(folder);
	return 0;
}
