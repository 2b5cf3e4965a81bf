// SPDX-License-Identifier: GPL-2.0
#include "table.h"

#include <math.h>
#include <stdio.h>

#define CLOSE_POINTS 1.0

void table_start(struct table *table, bool with_coz)
{
	*table = (struct table){
		.with_coz = with_coz,
		.half_widths = g_array_new(FALSE, FALSE, sizeof(double)),
	};
	puts("Gains in percent and errors in points, with 95% intervals. The report's are at 50%.\n");
	printf("| Workload | True at 50%% | The report | Its verdict | Its error | True at 90%% | %s%s\n",
	       "The curve's error |", with_coz ? " Coz's at 50% | at 90% |" : "");
	printf("|---|--:|--:|---|--:|--:|--:|%s\n", with_coz ? "--:|--:|" : "");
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
	double half_width = 100 * (report.high - report.low) / 2;

	if (report.rank) {
		printf(" %.1f (%.1f to %.1f) |", 100 * report.gain, 100 * report.low,
		       100 * report.high);
		g_array_append_val(table->half_widths, half_width);
	} else {
		printf(" 0 |");
	}
	printf(" %s |", report.verdict);
	add_error(&table->report, report.rank ? report.gain : NAN, truth);
	table->held += report.rank && report.low <= truth.value && truth.value <= report.high;
	/* Every workload is a closed loop, and a line that gains something is no spin-wait. */
	table->false_verdicts += g_str_has_suffix(report.verdict, "rate-limited") ||
				 (g_str_has_suffix(report.verdict, "spin-wait") &&
				  100 * (truth.value - truth.margin) > CLOSE_POINTS);
}

void table_add(struct table *table, const struct row *row)
{
	printf("| %s |", row->workload);
	print_truth(row->truth[0]);
	add_report(table, row->report, row->truth[0]);
	print_truth(row->truth[1]);
	add_error(&table->curve, row->report.rank ? row->report.steep_gain : NAN, row->truth[1]);
	for (unsigned int i = 0; table->with_coz && i < MAX_SPEEDUPS; i++)
		add_error(&table->coz[i], row->coz[i].value, row->truth[i]);
	putchar('\n');
	fflush(stdout);
}

static void print_errors(const char *what, const struct errors *errors)
{
	printf("| %s | %.2f | %.1f | %u of %u | %u |\n", what, errors->sum / errors->count,
	       errors->worst, errors->close, errors->count, errors->missing);
}

static int compare_widths(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

void table_finish(struct table *table)
{
	g_autoptr(GArray) widths = g_steal_pointer(&table->half_widths);

	puts("\n| Error of | Mean | Worst | Within a point | No figure, counted as 0 |");
	puts("|---|--:|--:|--:|--:|");
	print_errors("the report", &table->report);
	print_errors("its curve at 90%", &table->curve);
	if (table->with_coz) {
		print_errors("Coz at 50%", &table->coz[0]);
		print_errors("Coz at 90%", &table->coz[1]);
	}
	g_array_sort(widths, compare_widths);
	printf("\nOf %u intervals, %u hold the truth. Their median half-width is %.1f. False verdicts: %u.\n",
	       widths->len, table->held,
	       widths->len ? g_array_index(widths, double, widths->len / 2) : NAN,
	       table->false_verdicts);
}
