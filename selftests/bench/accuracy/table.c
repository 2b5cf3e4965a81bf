// SPDX-License-Identifier: GPL-2.0
#include "table.h"

#include <math.h>
#include <stdio.h>

#define CLOSE_POINTS 1.0

void table_start(struct table *table, bool with_coz)
{
	*table = (struct table){ .with_coz = with_coz };
	puts("Gains in percent and errors in points, with 95% intervals. The report's are at 50%.\n");
	printf("| Workload | True at 50%% | The report | Its verdict | Its error | True at 90%% | %s%s\n",
	       "Fixed line's error at 50% | at 90% |", with_coz ? " Coz's at 50% | at 90% |" : "");
	printf("|---|--:|--:|---|--:|--:|--:|--:|%s\n", with_coz ? "--:|--:|" : "");
	fflush(stdout);
}

static void print_truth(struct estimate truth)
{
	printf(" %.1f ± %.1f |", 100 * truth.value, 100 * truth.margin);
}

static void add_error(struct errors *errors, double predicted, struct estimate truth)
{
	double error = 100 * ((isnan(predicted) ? 0 : predicted) - truth.value);

	printf(" %+.1f |", error);
	errors->count++;
	errors->close += fabs(error) <= CLOSE_POINTS;
	errors->missing += !!isnan(predicted);
	errors->sum += fabs(error);
	errors->worst = fmax(errors->worst, fabs(error));
}

static void add_report(struct table *table, struct reading report, struct estimate truth)
{
	if (report.rank)
		printf(" %.1f (%.1f to %.1f) |", 100 * report.gain, 100 * report.low,
		       100 * report.high);
	else
		printf(" 0 |");
	printf(" %s |", report.verdict);
	add_error(&table->report, report.rank ? report.gain : NAN, truth);
	table->held += report.rank && report.low <= truth.value + truth.margin &&
		       report.high >= truth.value - truth.margin;
}

void table_add(struct table *table, const struct row *row)
{
	printf("| %s |", row->workload);
	print_truth(row->truth[0]);
	add_report(table, row->report, row->truth[0]);
	print_truth(row->truth[1]);
	for (unsigned int i = 0; i < MAX_SPEEDUPS; i++)
		add_error(&table->fixed, row->fixed[i].value, row->truth[i]);
	for (unsigned int i = 0; table->with_coz && i < MAX_SPEEDUPS; i++)
		add_error(&table->coz, row->coz[i].value, row->truth[i]);
	putchar('\n');
	fflush(stdout);
}

static void print_errors(const char *what, const struct errors *errors)
{
	printf("| %s | %.1f | %.1f | %u of %u | %u |\n", what, errors->sum / errors->count,
	       errors->worst, errors->close, errors->count, errors->missing);
}

void table_finish(const struct table *table)
{
	puts("\n| Error of | Mean | Worst | Within a point | No figure, counted as 0 |");
	puts("|---|--:|--:|--:|--:|");
	print_errors("the report", &table->report);
	print_errors("the fixed line", &table->fixed);
	if (table->with_coz)
		print_errors("Coz", &table->coz);
	printf("\nOf the report's %u intervals, %u meet the truth's.\n",
	       table->report.count - table->report.missing, table->held);
}
