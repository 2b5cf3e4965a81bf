// SPDX-License-Identifier: GPL-2.0
#include "table.h"

#include <glib.h>
#include <math.h>
#include <stdio.h>

#define MAX_MEAN	0.03
#define MAX_WORST	0.08

static const char *const run_names[NR_RUNS] = { "default options", "`--no-pause`" };
static const char *const group_names[NR_GROUPS] = { "neither", "contention", "spinning" };

static enum group group_of(const char *workload)
{
	static const char *const contending[] = {
		"mutex", "outside-mutex", "mutex-fine", "outside-mutex-fine", "pool-beside-hot",
		"mutex-finest", "outside-mutex-finest", NULL
	};
	static const char *const spinning[] = {
		"openmp", "openmp-serial", "openmp-active", "spin-barrier", "spin-phases", "spinlock",
		"outside-spinlock", "adaptive-mutex", "ring", "polling", "spin-wait", NULL
	};

	if (g_strv_contains(contending, workload))
		return GROUP_CONTENTION;
	return g_strv_contains(spinning, workload) ? GROUP_SPINNING : GROUP_PLAIN;
}

void table_start(struct table *table)
{
	*table = (struct table){};
	printf("| Workload | Has | True slope | With %s | Its error | With %s | Its error |\n",
	       run_names[RUN_DEFAULT], run_names[RUN_NO_PAUSE]);
	puts("|---|---|--:|--:|--:|--:|--:|");
}

/* No path is the worst answer that there can be, even where the slope is 0. */
static void add_share(struct errors *errors, double share, double slope)
{
	double error = isnan(share) ? 1 : share - slope;

	if (isnan(share))
		printf(" no path | 1 |");
	else
		printf(" %.3f | %+.3f |", share, error);
	errors->count++;
	errors->sum += fabs(error);
	errors->worst = fmax(errors->worst, fabs(error));
}

void table_add(struct table *table, const struct row *row)
{
	enum group group = group_of(row->workload);

	printf("| %s | %s | %.3f ± %.3f |", row->workload,
	       group == GROUP_PLAIN ? "" : group_names[group], row->slope.value, row->slope.margin);
	for (int run = 0; run < NR_RUNS; run++)
		add_share(&table->errors[group][run], row->shares[run], row->slope.value);
	putchar('\n');
}

static void print_errors(enum group group, enum run run, const struct errors *errors)
{
	double mean = errors->sum / errors->count;

	printf("| %s | %u | %s | %.3f | %.3f |", group_names[group], errors->count, run_names[run],
	       mean, errors->worst);
	if (group == GROUP_PLAIN)
		printf(" ≤ %g, ≤ %g | %s |\n", MAX_MEAN, MAX_WORST,
		       mean <= MAX_MEAN && errors->worst <= MAX_WORST ? "met" : "missed");
	else
		puts(" | |");
}

void table_finish(const struct table *table)
{
	puts("\n| Workloads with | Count | Run with | Mean error | Worst | Target | Verdict |");
	puts("|---|--:|---|--:|--:|---|---|");
	for (int group = 0; group < NR_GROUPS; group++)
		for (int run = 0; run < NR_RUNS; run++)
			if (table->errors[group][run].count)
				print_errors(group, run, &table->errors[group][run]);
}
