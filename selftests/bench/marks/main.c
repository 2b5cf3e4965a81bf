// SPDX-License-Identifier: GPL-2.0
/* Measures the cost of a mark that is visited a million times a second, as a Markdown table. */
#include "../accuracy/estimate.h"
#include "../overhead/agent.h"
#include "target/items.h"

#include <err.h>
#include <math.h>
#include <stdbool.h>

#define PLAIN		"marks-target"
#define MARKED		"marks-target-marked"
#define MAX_COST	0.05
#define MIN_ROUNDS	3
#define MAX_SECONDS	3600
#define ALONE_SHARE	0.2	/* of --seconds */
#define ALONE_SPAN	0.1
#define ATTACHED_SPAN	0.5

static char *hot_line;

static double time_alone(const struct process *process)
{
	double us;

	process_thaw(process);
	us = process_us_per_visit(process, ALONE_SPAN);
	process_freeze(process);
	return us;
}

static void await_point(const struct agent *agent, const char *name)
{
	g_autofree char *key = g_strdup_printf("\"name\":\"%s\"", name), *line = NULL;
	size_t size = 0;

	while (getline(&line, &size, agent->profile) > 0)
		if (strstr(line, "\"event\":\"throughput\"") && strstr(line, key))
			return;
	errx(1, "cozctl never counted the point %s, so its cost is unknown", name);
}

static double time_attached(const struct process *process, const char *point)
{
	struct agent agent;
	double us;

	process_thaw(process);
	agent_attach(&agent, process, WORDS("--fixed-line", hot_line, "--fixed-speedup", "0"));
	await_point(&agent, point);
	us = process_us_per_visit(process, ATTACHED_SPAN);
	agent_detach(&agent);
	process_freeze(process);
	return us;
}

static void print_row(const char *what, const struct pairs *pairs)
{
	struct estimate ratio = pairs_ratio(pairs);

	printf("| %s | %.2f | %.3f ± %.3f | %u | ≤ %.2f | %s%s |\n", what,
	       ITEMS_PER_VISIT * pairs->count / pairs->fast, ratio.value, ratio.margin,
	       pairs->count, 1 + MAX_COST, ratio.value <= 1 + MAX_COST ? "met" : "missed",
	       fabs(ratio.value - 1 - MAX_COST) < ratio.margin ? ", within the noise" : "");
}

static bool wants_round(const struct pairs *pairs, int64_t start, double seconds)
{
	return pairs->count < MIN_ROUNDS ||
	       g_get_monotonic_time() < start + seconds * G_USEC_PER_SEC;
}

static double parse_seconds(int argc, char **argv)
{
	g_autoptr(GOptionContext) context = g_option_context_new(NULL);
	double seconds = 40;
	const GOptionEntry entries[] = {
		{ "seconds", 0, 0, G_OPTION_ARG_DOUBLE, &seconds, "Time for the table (40)", "S" },
		{}
	};
	GError *error = NULL;

	g_option_context_add_main_entries(context, entries, NULL);
	if (!g_option_context_parse(context, &argc, &argv, &error))
		errx(2, "%s; see --help", error->message);
	if (argc > 1)
		errx(2, "'%s' is no option; see --help", argv[1]);
	if (!(seconds >= 1 && seconds <= MAX_SECONDS))
		errx(2, "--seconds is %g, and must be 1 to %d", seconds, MAX_SECONDS);
	return seconds;
}

int main(int argc, char **argv)
{
	double seconds = parse_seconds(argc, argv);
	g_autofree char *steps = process_ask(PLAIN, "--steps");
	int64_t start = g_get_monotonic_time();
	struct pairs alone = {}, attached = {};
	struct process plain, marked;

	hot_line = process_ask(PLAIN, "--hot-line");
	process_start(&plain, NULL, PLAIN, WORDS(steps));
	process_freeze(&plain);
	process_start(&marked, NULL, MARKED, WORDS(steps));
	process_freeze(&marked);
	while (wants_round(&alone, start, seconds * ALONE_SHARE)) {
		double base = time_alone(&plain);

		pairs_add(&alone, base, time_alone(&marked));
	}
	while (wants_round(&attached, start, seconds)) {
		double base = time_attached(&plain, "progress");

		pairs_add(&attached, base, time_attached(&marked, "item"));
	}
	process_kill(&plain);
	process_kill(&marked);

	puts("| Measure | Million visits a second | Time against unmarked, 95% interval | Rounds | Target | Verdict |");
	puts("|---|---|---|---|---|---|");
	print_row("no profiler", &alone);
	print_row("both attached, at 0%", &attached);
	printf("\n- One thread. Both builds also have a probed function, called every %d items.\n",
	       ITEMS_PER_VISIT);
	return 0;
}
