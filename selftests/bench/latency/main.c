// SPDX-License-Identifier: GPL-2.0
/* Sets cozctl's predicted gains in latency against those from really speeding the line up. */
#include <err.h>
#include <glib.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../accuracy/command.h"
#include "../accuracy/report.h"

#define SPEEDUP		"50"
#define TRUTH_PAIRS	3
#define NR_MEASURES	3

static const char *const measures[NR_MEASURES] = { "latency", "p50", "p99" };

/* A run is longer than 20 s only where so few long requests would give no answer. */
static const struct scenario {
	const char *shape;	/* the server's */
	const char *threads;
	double seconds;
	const char *requests;
} scenarios[] = {
	{ "slow", "1", 20, "1 ms; one in 25 has 8 ms more on the line" },
	{ "common", "1", 20, "the same, with the line in the 1 ms" },
	{ "slow", "2", 20, "as the first" },
	{ "50ms", "1", 20, "1 ms; one in 50 has 50 ms more on the line" },
	{ "50ms", "2", 20, "the same" },
	{ "50ms-random", "1", 20, "the same, at random" },
	{ "50ms-common", "1", 20, "the same, in turn, with the line in the 1 ms" },
	{ "500ms", "1", 80, "1 ms; one in 50 sleeps 0.5 s on the line" },
	{ "500ms-rarer", "1", 40, "1 ms; one in 500 has 0.5 s more on the line" },
	{ "500ms-sleepy", "4", 40, "5 ms asleep; one in 50 sleeps 0.5 s on the line" },
	{ "2s", "1", 320, "1 ms; one in 50 sleeps 2 s on the line" },
	{ "2s-rarer", "1", 160, "1 ms; one in 2,000 sleeps 2 s on the line" },
	{ "all-500ms", "1", 20, "all sleep 0.5 s, 60% of it on the line" },
	{ "all-500ms", "8", 20, "the same; it never drains" },
	{ "all-2s", "1", 60, "all sleep 2 s, 60% of it on the line" },
	{ "all-2s", "8", 60, "the same; it never drains" },
	{ "batches", "1", 20, "four at once on a thread; one in 48 has 50 ms on the line" },
	{ "queue", "1", 20, "always eight in flight on a thread, of 50 ms each" },
};

static char *target;

static void measure_truth(const struct scenario *scenario, struct estimate *gains)
{
	int count = TRUTH_PAIRS;
	g_autofree char *blocks = g_strdup_printf("%d", 2 * count);
	g_autofree char *text = COMMAND_OUTPUT(target, scenario->shape, scenario->threads, SPEEDUP,
					       blocks);
	struct pairs pairs[NR_MEASURES] = { 0 };
	char *next = text;

	while (count--) {
		double base[NR_MEASURES];

		for (int i = 0; i < NR_MEASURES; i++)
			base[i] = g_ascii_strtod(next, &next);
		for (int i = 0; i < NR_MEASURES; i++)
			pairs_add(&pairs[i], base[i], g_ascii_strtod(next, &next));
	}
	for (int i = 0; i < NR_MEASURES; i++)
		gains[i] = pairs_gain(&pairs[i]);
}

static void die_with_parent(void *unused G_GNUC_UNUSED)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
}

/* Returns the hot line, once the server runs. */
static char *start_server(const struct scenario *scenario, GPid *pid)
{
	const char *const argv[] = { target, scenario->shape, scenario->threads, NULL };
	GError *error = NULL;
	char line[256];
	FILE *output;
	int fd;

	if (!g_spawn_async_with_pipes(NULL, (char **)argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD,
				      die_with_parent, NULL, pid, NULL, &fd, NULL, &error))
		errx(1, "%s", error->message);
	output = fdopen(fd, "r");
	if (!output || !fgets(line, sizeof(line), output))
		errx(1, "%s did not start", target);
	fclose(output);
	return g_strdup(g_strchomp(line));
}

/* With default options, and no line named. Returns the hot line. */
static char *record(const struct scenario *scenario, double seconds, const char *profile)
{
	GPid pid;
	char *line = start_server(scenario, &pid);
	g_autofree char *process = g_strdup_printf("%d", pid);
	g_autofree char *duration = g_strdup_printf("%.2f", seconds);

	unlink(profile);
	g_free(COMMAND_OUTPUT("cozctl", "attach", process, "--latency",
			      "request=request_begin,request_end,slow_end", "-d", duration,
			      "-o", profile));
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
	return line;
}

static void print_measure(struct estimate truth, struct reading reading)
{
	struct estimate gain = reading_estimate(reading);

	if (reading.rank)
		printf(" %+.1f | %+.1f ± %.1f | %+.1f |", 100 * truth.value, 100 * gain.value,
		       100 * gain.margin, 100 * (gain.value - truth.value));
	else
		printf(" %+.1f | no row | |", 100 * truth.value);
}

static void run_scenario(const struct scenario *scenario, const char *name, double seconds)
{
	g_autofree char *profile = g_strdup_printf("latency-%s.jsonl", name);
	struct estimate truths[NR_MEASURES];
	g_autofree char *line = NULL;
	json_auto_t *report = NULL;

	measure_truth(scenario, truths);
	line = record(scenario, seconds, profile);
	report = report_load(profile);
	printf("| %s | %s | %.0f s |", name, scenario->requests, seconds);
	for (int i = 0; i < NR_MEASURES; i++)
		print_measure(truths[i], report_read(report, line, measures[i]));
	putchar('\n');
	fflush(stdout);
}

int main(int argc, char **argv)
{
	double seconds = 0;
	const GOptionEntry options[] = {
		{ "seconds", 0, 0, G_OPTION_ARG_DOUBLE, &seconds, "For each run, not its own", "N" },
		G_OPTION_ENTRY_NULL
	};
	g_autoptr(GOptionContext) context = g_option_context_new("[ROW...]");
	g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
	GError *error = NULL;
	int rows = 0;

	g_option_context_set_summary(context, "True against predicted gains in latency. A row is SHAPE-THREADS.");
	g_option_context_add_main_entries(context, options, NULL);
	if (!g_option_context_parse(context, &argc, &argv, &error))
		errx(2, "%s. See --help.", error->message);
	if (!(seconds >= 0 && seconds <= 86400))
		errx(2, "--seconds must be at most 86400");
	target = g_strconcat(self, "-target", NULL);
	puts("Fall in latency, in percent with 95% intervals, if the line is " SPEEDUP "% faster.");
	puts("A row's name ends with its number of threads.\n");
	puts("| row | requests | run | mean: true | report | error | p50: true | report | error | p99: true | report | error |");
	puts("|---|---|---|---|---|---|---|---|---|---|---|---|");
	for (size_t i = 0; i < G_N_ELEMENTS(scenarios); i++) {
		const struct scenario *scenario = &scenarios[i];
		g_autofree char *name = g_strconcat(scenario->shape, "-", scenario->threads, NULL);

		if (argc > 1 && !g_strv_contains((const char *const *)argv + 1, name))
			continue;
		run_scenario(scenario, name, seconds ?: scenario->seconds);
		rows++;
	}
	if (rows < argc - 1)
		errx(2, "not every argument names a row");
	return 0;
}
