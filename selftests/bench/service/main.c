// SPDX-License-Identifier: GPL-2.0
/*
 * Profiles a service of several programs as a whole, by its cgroup and with the whole machine. Each
 * round times the truth, profiles with no line named, and then tries only the bystander's line, of
 * which an open search soon tires.
 */
#include "../accuracy/command.h"
#include "../accuracy/report.h"
#include "../overhead/process.h"
#include "service.h"

#include <err.h>
#include <stdio.h>
#include <unistd.h>

#define SPEEDUP		REPORT_SPEEDUP
#define TRUTH_SHARE	0.2
#define SEARCH_SHARE	0.5
#define BYSTANDER_SHARE	0.3

struct domain {
	const char *option;
	const char *argument;
	const char *search_profile;
	const char *bystander_profile;
	struct pairs truth;
};

static struct domain domains[] = {
	{ "--cgroup", SERVICE_CGROUP, "service-cgroup.jsonl", "service-cgroup-bystander.jsonl", {} },
	{ "--all", "--max-slowdown=none", "service-all.jsonl", "service-all-bystander.jsonl", {} },
};

static char *bottleneck, *bystander;

static void run_round(struct subject *subject, struct domain *domain, double seconds)
{
	g_autofree char *search_s = g_strdup_printf("%.2f", seconds * SEARCH_SHARE);
	g_autofree char *bystander_s = g_strdup_printf("%.2f", seconds * BYSTANDER_SHARE);

	subject_time(subject, &(struct speedups){ 1, { SPEEDUP } }, seconds * TRUTH_SHARE,
		     &domain->truth);
	g_free(COMMAND_OUTPUT("cozctl", "attach", "-p", SERVICE_PROGRESS, "-d", search_s,
			      "-o", domain->search_profile, domain->option, domain->argument));
	g_free(COMMAND_OUTPUT("cozctl", "attach", "-p", SERVICE_PROGRESS, "-d", bystander_s,
			      "--fixed-line", bystander, "--speedups", G_STRINGIFY(SPEEDUP),
			      "-o", domain->bystander_profile, domain->option, domain->argument));
}

static void print_estimate(struct estimate estimate)
{
	printf(" %.1f ± %.1f |", 100 * estimate.value, 100 * estimate.margin);
}

static void print_row(const struct domain *domain)
{
	json_auto_t *search = report_load(domain->search_profile);
	json_auto_t *alone = report_load(domain->bystander_profile);
	struct reading best = report_read(search, bottleneck, "throughput");
	struct reading unguided = report_read(search, bystander, "throughput");
	struct reading fixed = report_read(alone, bystander, "throughput");
	struct estimate truth = pairs_gain(&domain->truth);

	printf("| %s | %u |", domain->option, best.rank);
	print_estimate(truth);
	print_estimate(reading_estimate(best));
	print_estimate(estimate_difference(reading_estimate(best), truth));
	printf(" %.1f (%s) | %.1f (%s) |\n", 100 * unguided.gain, unguided.verdict,
	       100 * fixed.gain, fixed.verdict);
}

static char *ask_line(const char *program)
{
	g_autofree char *line = process_ask(program, "--line");

	return g_path_get_basename(line);
}

static double parse_options(int argc, char **argv, int *rounds)
{
	double seconds = 80;
	const GOptionEntry options[] = {
		{ "seconds", 0, 0, G_OPTION_ARG_DOUBLE, &seconds, "For both rows (80)", "N" },
		{ "rounds", 0, 0, G_OPTION_ARG_INT, rounds, "Into which they are cut (1)", "N" },
		G_OPTION_ENTRY_NULL
	};
	g_autoptr(GOptionContext) context = g_option_context_new(NULL);
	GError *error = NULL;

	g_option_context_set_summary(context, "True against predicted gains across programs.");
	g_option_context_add_main_entries(context, options, NULL);
	if (!g_option_context_parse(context, &argc, &argv, &error))
		errx(2, "%s. See --help.", error->message);
	if (argc > 1 || !(seconds >= 20 && seconds <= 86400) || *rounds < 1)
		errx(2, "the arguments are --seconds N, from 20 to 86400, and --rounds N, from 1");
	return seconds;
}

int main(int argc, char **argv)
{
	int rounds = 1;
	double seconds = parse_options(argc, argv, &rounds) / G_N_ELEMENTS(domains);
	struct subject subject;

	bottleneck = ask_line("service-backend");
	bystander = ask_line("service-bystander");
	service_start(&subject);
	for (size_t i = 0; i < G_N_ELEMENTS(domains); i++) {
		unlink(domains[i].search_profile);
		unlink(domains[i].bystander_profile);
	}
	for (int round = 0; round < rounds; round++)
		for (size_t i = 0; i < G_N_ELEMENTS(domains); i++)
			run_round(&subject, &domains[i], seconds / rounds);

	printf("Gains in percent, with 95%% intervals, if a line is %d%% faster.\n", SPEEDUP);
	printf("The bottleneck is %s. The bystander, %s, truly gains nothing.\n\n", bottleneck,
	       bystander);
	puts("| attached by | its rank | true | the report | error | bystander | with --fixed-line |");
	puts("|---|---|---|---|---|---|---|");
	for (size_t i = 0; i < G_N_ELEMENTS(domains); i++)
		print_row(&domains[i]);
	return 0;
}
