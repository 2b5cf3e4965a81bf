// SPDX-License-Identifier: GPL-2.0
/*
 * Profiles a service of several programs as a whole, by its cgroup and with the whole machine. Each
 * round times the truth, profiles with no line named, and then tries only the bystander's line, of
 * which an open search soon tires.
 */
#include "../accuracy/command.h"
#include "../overhead/process.h"
#include "service.h"

#include <err.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#define SPEEDUP		50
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
	{ "--all", NULL, "service-all.jsonl", "service-all-bystander.jsonl", {} },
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

/* The report gives no figure for a background loop, so that verdict is dropped: we want one. */
static json_t *read_results(const char *profile)
{
	g_autofree char *text = COMMAND_OUTPUT("sh", "-c",
		"jq -c 'del(.spin_waits)' \"$0\" | cozctl report --json -", profile);
	json_auto_t *report = json_loads(text, 0, NULL);

	return json_incref(json_object_get(report, "results"));
}

/* As FILE:LINE, with no folder. */
static char *line_of(json_t *result)
{
	g_autofree char *place = NULL;
	const char *file;
	int line;

	if (json_unpack(result, "{s:s, s:i}", "file", &file, "line", &line))
		errx(1, "the report has a result with no line");
	place = g_strdup_printf("%s:%d", file, line);
	return g_path_get_basename(place);
}

/* The figure of the report's table. */
static struct estimate gain_of(json_t *results, const char *line)
{
	for (size_t i = 0; i < json_array_size(results); i++) {
		json_t *result = json_array_get(results, i);
		g_autofree char *its_line = line_of(result);
		double slope, low, high;

		if (g_str_equal(its_line, line) &&
		    !json_unpack(result, "{s:F, s:F, s:F}", "slope", &slope, "slope_low", &low,
				 "slope_high", &high))
			return (struct estimate){ slope * SPEEDUP / 100,
						  MAX(high - slope, slope - low) * SPEEDUP / 100 };
	}
	return (struct estimate){ NAN, NAN };
}

static void print_estimate(struct estimate estimate)
{
	printf(" %.1f ± %.1f |", 100 * estimate.value, 100 * estimate.margin);
}

static void print_row(const struct domain *domain)
{
	json_auto_t *search = read_results(domain->search_profile);
	json_auto_t *alone = read_results(domain->bystander_profile);
	g_autofree char *first = line_of(json_array_get(search, 0));
	struct estimate truth = pairs_gain(&domain->truth);
	struct estimate predicted = gain_of(search, bottleneck);

	printf("| %s | %s |", domain->option, first);
	print_estimate(truth);
	print_estimate(predicted);
	print_estimate(estimate_difference(predicted, truth));
	print_estimate(gain_of(alone, bystander));
	putchar('\n');
}

static char *ask_line(const char *program)
{
	g_autofree char *line = process_ask(program, "--line");

	return g_path_get_basename(line);
}

static double parse_options(int argc, char **argv, int *rounds)
{
	double seconds = 150;
	const GOptionEntry options[] = {
		{ "seconds", 0, 0, G_OPTION_ARG_DOUBLE, &seconds, "For both rows (150)", "N" },
		{ "rounds", 0, 0, G_OPTION_ARG_INT, rounds, "Into which they are cut (5)", "N" },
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
	int rounds = 5;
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
	puts("| attached by | ranked first | true | predicted | error | bystander |");
	puts("|---|---|---|---|---|---|");
	for (size_t i = 0; i < G_N_ELEMENTS(domains); i++)
		print_row(&domains[i]);
	return 0;
}
