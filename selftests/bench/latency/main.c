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
#define BLOCK_SECONDS	0.65
#define TRUTH_SHARE	0.35
#define MIN_PAIRS	3
#define NR_MEASURES	3

static const char *const measures[NR_MEASURES] = { "latency", "p50", "p99" };

static const struct scenario {
	const char *path;	/* that the hot line is on */
	const char *threads;
} scenarios[] = { { "slow", "1" }, { "common", "1" }, { "slow", "2" } };

static char *target;

static void measure_truth(const struct scenario *scenario, double seconds, struct estimate *gains)
{
	int count = MAX(MIN_PAIRS, lround(seconds / BLOCK_SECONDS / 2));
	g_autofree char *blocks = g_strdup_printf("%d", 2 * count);
	g_autofree char *text = COMMAND_OUTPUT(target, scenario->path, scenario->threads, SPEEDUP,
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
	const char *const argv[] = { target, scenario->path, scenario->threads, NULL };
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

static void print_estimate(struct estimate estimate)
{
	printf(" %+.1f ± %.1f |", 100 * estimate.value, 100 * estimate.margin);
}

static void run_scenario(const struct scenario *scenario, double seconds)
{
	g_autofree char *profile = g_strdup_printf("latency-%s-%s.jsonl", scenario->path,
						   scenario->threads);
	struct estimate truths[NR_MEASURES];
	g_autofree char *line = NULL;
	json_auto_t *report = NULL;

	measure_truth(scenario, seconds * TRUTH_SHARE, truths);
	line = record(scenario, seconds * (1 - TRUTH_SHARE), profile);
	report = report_load(profile);
	for (int i = 0; i < NR_MEASURES; i++) {
		struct reading reading = report_read(report, line, measures[i]);
		struct estimate gain = reading_estimate(reading);

		printf("| %s | %s | %s |", scenario->path, scenario->threads,
		       i ? measures[i] : "mean");
		print_estimate(truths[i]);
		print_estimate(gain);
		print_estimate(estimate_difference(gain, truths[i]));
		printf(" %s |\n", reading.verdict);
	}
	fflush(stdout);
}

int main(int argc, char **argv)
{
	double seconds = 120;
	const GOptionEntry options[] = {
		{ "seconds", 0, 0, G_OPTION_ARG_DOUBLE, &seconds, "For all rows (120)", "N" },
		G_OPTION_ENTRY_NULL
	};
	g_autoptr(GOptionContext) context = g_option_context_new(NULL);
	g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
	GError *error = NULL;

	g_option_context_set_summary(context, "True against predicted gains in latency.");
	g_option_context_add_main_entries(context, options, NULL);
	if (!g_option_context_parse(context, &argc, &argv, &error))
		errx(2, "%s. See --help.", error->message);
	if (argc > 1 || !(seconds >= 15 && seconds <= 86400))
		errx(2, "the only argument is --seconds N, from 15 to 86400");
	target = g_strconcat(self, "-target", NULL);
	puts("Fall in latency, in percent with 95% intervals, if the line is " SPEEDUP "% faster.");
	puts("Requests take 1 ms, and one in 25 takes a slow path of 8 ms more.\n");
	puts("| line's path | threads | measure | true | the report | error | verdict |");
	puts("|---|---|---|---|---|---|---|");
	for (size_t i = 0; i < G_N_ELEMENTS(scenarios); i++)
		run_scenario(&scenarios[i], seconds / G_N_ELEMENTS(scenarios));
	return 0;
}
