// SPDX-License-Identifier: GPL-2.0
#include "score.h"

#include <math.h>
#include <stdio.h>

static const char *add_interval(struct score *score, struct estimate truth, struct reading reading)
{
	double outside = fmax(reading.low - truth.value, truth.value - reading.high);
	double half_width = (reading.high - reading.low) / 2;

	if (!score->half_widths)
		score->half_widths = g_array_new(false, false, sizeof(double));
	g_array_append_val(score->half_widths, half_width);
	score->held += outside <= 0;
	score->met += outside <= truth.margin;
	return outside <= 0 ? "yes" : outside <= truth.margin ? "nearly" : "no";
}

void score_add(struct score *score, const char *name, struct estimate truth, struct reading reading)
{
	double error = reading.gain - truth.value;

	printf(" %.1f ± %.1f |", 100 * truth.value, 100 * truth.margin);
	if (reading.rank)
		printf(" %.1f (%.1f to %.1f) |", 100 * reading.gain, 100 * reading.low,
		       100 * reading.high);
	else
		printf(" 0 |");
	printf(" %s | %+.1f | %s |", reading.verdict, 100 * error,
	       reading.rank ? add_interval(score, truth, reading) : "");
	score->count++;
	score->error_sum += fabs(error);
	if (fabs(error) >= score->worst_error) {
		score->worst_error = fabs(error);
		score->worst = g_intern_string(name);
	}
}

static int compare_numbers(const void *a, const void *b)
{
	const double *first = a, *second = b;

	return (*first > *second) - (*first < *second);
}

static double median(GArray *numbers)
{
	g_array_sort(numbers, compare_numbers);
	return (g_array_index(numbers, double, (numbers->len - 1) / 2) +
		g_array_index(numbers, double, numbers->len / 2)) / 2;
}

void score_finish(struct score *score)
{
	g_autoptr(GArray) half_widths = g_steal_pointer(&score->half_widths);
	unsigned int intervals = half_widths ? half_widths->len : 0;

	printf("\n- Error at 50%%: mean %.2f, worst %.1f (%s). With no row, and counted as 0: %u of %u.\n",
	       100 * score->error_sum / score->count, 100 * score->worst_error, score->worst,
	       score->count - intervals, score->count);
	if (!intervals)
		return;
	printf("- Intervals that hold the truth: %u of %u (%.0f%%), and %u more reach its interval.\n",
	       score->held, intervals, 100.0 * score->held / intervals, score->met - score->held);
	printf("- Median half-width: %.2f.\n", 100 * median(half_widths));
}
