// SPDX-License-Identifier: GPL-2.0
#include "table.h"

#include <math.h>
#include <stdio.h>

#define COARSE_MEAN_TARGET	2
#define COARSE_WORST_TARGET	4
#define FINE_WORST_TARGET	6
#define TIMES_BETTER_THAN_COZ	6

void table_start(struct table *table, bool with_coz)
{
	*table = (struct table){ .with_coz = with_coz };
	puts("Program gain in percent and errors in points, with 95% intervals.\n");
	printf("| Workload         | Speedup |         True |         Ours |    Our error |%s\n",
	       with_coz ? "          Coz |  Coz's error |" : "");
	printf("|------------------|--------:|-------------:|-------------:|-------------:|%s\n",
	       with_coz ? "-------------:|-------------:|" : "");
	fflush(stdout);
}

static void print_cell(struct estimate cell)
{
	if (isnan(cell.value))
		printf(" %12s |", "nothing");
	else if (isnan(cell.margin))
		printf(" %5.1f ±    ? |", 100 * cell.value);
	else
		printf(" %5.1f ± %4.1f |", 100 * cell.value, 100 * cell.margin);
}

static struct estimate error_of(struct estimate predicted, struct estimate truth)
{
	return estimate_difference(isnan(predicted.value) ? (struct estimate){} : predicted, truth);
}

static void count(struct errors *errors, struct estimate predicted, struct estimate truth)
{
	double size = 100 * fabs(error_of(predicted, truth).value);

	errors->count++;
	errors->nothing += !!isnan(predicted.value);
	errors->sum += size;
	errors->worst = fmax(errors->worst, size);
}

static void add_prediction(struct errors *errors, struct estimate predicted, struct estimate truth)
{
	print_cell(predicted);
	print_cell(error_of(predicted, truth));
	count(errors, predicted, truth);
}

void table_add(struct table *table, const struct row *row)
{
	printf("| %-16s | %6u%% |", row->workload, row->speedup);
	print_cell(row->truth);
	add_prediction(&table->ours, row->ours, row->truth);
	count(row->fine ? &table->fine : &table->coarse, row->ours, row->truth);
	if (table->with_coz)
		add_prediction(&table->coz, row->coz, row->truth);
	putchar('\n');
	fflush(stdout);
}

static double mean(const struct errors *errors)
{
	return errors->sum / errors->count;
}

static void print_measure(const char *name, double value, double target)
{
	printf("| %-48s | %6.2f | ≤ %5.2f | %-7s |\n", name, value, target,
	       value <= target ? "met" : "missed");
}

static void print_overall(const char *who, const struct errors *errors)
{
	printf("%s: mean error %.2f, worst %.2f; no prediction, counted as 0, in %u of %u rows.\n",
	       who, mean(errors), errors->worst, errors->nothing, errors->count);
}

void table_finish(const struct table *table)
{
	printf("\n| %-48s | Points |  Target | Verdict |\n", "Measure");
	puts("|--------------------------------------------------|-------:|--------:|---------|");
	if (table->coarse.count) {
		print_measure("mean error, synchronising every 2 ms or slower",
			      mean(&table->coarse), COARSE_MEAN_TARGET);
		print_measure("worst error, synchronising every 2 ms or slower",
			      table->coarse.worst, COARSE_WORST_TARGET);
	}
	if (table->fine.count)
		print_measure("worst error, synchronising every 0.4 ms", table->fine.worst,
			      FINE_WORST_TARGET);
	if (table->with_coz)
		print_measure("mean error over all, against 1/6 of Coz's", mean(&table->ours),
			      mean(&table->coz) / TIMES_BETTER_THAN_COZ);
	putchar('\n');
	print_overall("Ours", &table->ours);
	if (table->with_coz)
		print_overall("Coz", &table->coz);
}
