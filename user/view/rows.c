// SPDX-License-Identifier: GPL-2.0
#include "view/rows.h"

#include <math.h>

#include "view/programs.h"
#include "view/words.h"

/* A line that runs for less of the run than this is marked. */
#define MARKED_PHASE	0.8
/* Where nothing is cut, a longer name pushes its own row out, rather than widening every row. */
#define MAX_NAME_WIDTH	60
#define MIN_NAME_WIDTH	14
#define MAX_SOURCE_WIDTH 120
#define SPARK_STEPS	10
#define VERDICT_WIDTH	16
/* The rank, the gain and the samples; the total; the interval and experiments; the second line. */
#define BRIEF_WIDTH	26
#define SELF_WIDTH	9
#define TOTAL_WIDTH	8
#define DETAILS_WIDTH	29
#define INDENT		6
#define SOURCE_COLUMN	(INDENT + SPARK_STEPS + 2 + VERDICT_WIDTH + 2)

static const char *const measure_titles[NR_MEASURES] = {
	[MEASURE_THROUGHPUT] = "program gain",
	[MEASURE_LATENCY] = "fall in mean latency",
	[MEASURE_P50] = "fall in p50 latency",
	[MEASURE_P99] = "fall in p99 latency",
};

static const enum style verdict_styles[] = {
	[VERDICT_TOO_LITTLE_DATA] = STYLE_DOUBTFUL,
	[VERDICT_WORTH_OPTIMISING] = STYLE_GOOD,
	[VERDICT_NO_EFFECT] = STYLE_FAINT,
	[VERDICT_CONTENTION] = STYLE_BAD,
};

struct column {
	GPtrArray *cells;	/* the heading, then one for each row; empty if it isn't shown */
	int width;
};

struct layout {
	const struct terminal *terminal;
	struct column names;
	struct column binaries;
	bool has_details;
	bool has_totals;
	double full_gain;	/* what the tallest bar stands for */
};

static const struct target *target_of(const GPtrArray *rows, size_t index)
{
	return ((const struct result *)rows->pdata[index])->target;
}

static const char *noun_for(const GPtrArray *rows)
{
	size_t lines = 0, functions = 0;

	for (size_t i = 0; i < rows->len; i++) {
		lines += target_of(rows, i)->kind == TARGET_LINE;
		functions += target_of(rows, i)->kind == TARGET_FUNCTION;
	}
	if (lines + functions < rows->len)
		return "target";
	if (!functions)
		return "line";
	return lines ? "line or function" : "function";
}

/* The directory that holds the files of all the lines in @rows, or "". */
static char *common_directory(const GPtrArray *rows)
{
	const char *first = NULL;
	size_t length = 0;

	for (size_t i = 0; i < rows->len; i++) {
		const char *file = target_of(rows, i)->name;

		if (target_of(rows, i)->kind != TARGET_LINE)
			continue;
		if (!first) {
			first = file;
			length = strlen(first);
		}
		while (length && (first[length - 1] != '/' || strncmp(first, file, length) != 0))
			length--;
	}
	return length > 1 ? g_strndup(first, length) : g_strdup("");
}

/* Takes over @text. */
static void add_cell(struct column *column, char *text)
{
	g_autofree char *safe = terminal_fit(text, MAX_NAME_WIDTH, true);

	g_ptr_array_add(column->cells, text);
	column->width = MAX(column->width, terminal_width_of(safe));
}

static void fill_columns(struct layout *layout, const struct profile *profile,
			 const GPtrArray *results, const char *directory)
{
	struct programs *programs = programs_new(profile);

	add_cell(&layout->names, g_strdup(noun_for(results)));
	if (programs)
		add_cell(&layout->binaries, g_strdup("program"));
	for (size_t i = 0; i < results->len; i++) {
		const struct result *result = results->pdata[i];
		g_autofree char *name = target_spelling(result->target);

		add_cell(&layout->names,
			 g_strdup(name + (result->target->kind == TARGET_LINE ?
					  strlen(directory) : 0)));
		if (programs)
			add_cell(&layout->binaries, programs_name(programs, result->target));
		layout->has_totals |= !isnan(result->code->total_share);
		layout->full_gain = fmax(layout->full_gain, result->plateau.speedup > 0 ?
					 result->plateau.gain : result->slope.low);
	}
	programs_free(programs);
}

static void squeeze(struct layout *layout)
{
	int room = layout->terminal->width - BRIEF_WIDTH - (layout->binaries.width ? 2 : 0) -
		   (layout->has_totals ? TOTAL_WIDTH : 0);
	int least = MIN(layout->names.width, MIN_NAME_WIDTH) +
		    MIN(layout->binaries.width, MIN_NAME_WIDTH / 2);

	layout->has_details = room - DETAILS_WIDTH >= least;
	room = MAX(room - (layout->has_details ? DETAILS_WIDTH : 0), least);
	layout->binaries.width = MIN(layout->binaries.width,
				     MAX(room - layout->names.width, room / 3));
	layout->names.width = MIN(layout->names.width, room - layout->binaries.width);
}

static void print_cell(const struct terminal *terminal, const struct column *column, size_t row,
		       enum style style)
{
	g_autofree char *text = NULL;

	if (!column->cells->len)
		return;
	text = terminal_fit(column->cells->pdata[row],
			    terminal->width == G_MAXINT ? G_MAXINT : column->width, true);
	fputs("  ", terminal->out);
	terminal_put(terminal, style, text);
	fprintf(terminal->out, "%*s", MAX(column->width - terminal_width_of(text), 0), "");
}

static void print_heading(const struct layout *layout)
{
	const struct terminal *terminal = layout->terminal;

	fputs("rank", terminal->out);
	print_cell(terminal, &layout->names, 0, STYLE_PLAIN);
	print_cell(terminal, &layout->binaries, 0, STYLE_PLAIN);
	fprintf(terminal->out, "     gain%s%s%s\n", layout->has_details ? "    95% interval" : "",
		layout->has_totals ? "     self   total" : "  samples",
		layout->has_details ? "  experiments" : "");
}

static void print_share(FILE *out, int width, double share)
{
	if (isnan(share))
		fprintf(out, "%*s", width, "-");
	else
		fprintf(out, "%*.1f%%", width - 1, words_percent(share));
}

static void print_figures(const struct layout *layout, const struct result *result)
{
	FILE *out = layout->terminal->out;
	g_autofree char *interval = g_strdup_printf("%+.1f to %+.1f",
						    words_percent(result->gain.low),
						    words_percent(result->gain.high));

	fprintf(out, "  %+6.1f%%", words_percent(result->gain.value));
	if (layout->has_details)
		fprintf(out, "  %14s", interval);
	print_share(out, SELF_WIDTH, isnan(result->code->self_share) ? result->code->sample_share :
								       result->code->self_share);
	if (layout->has_totals)
		print_share(out, TOTAL_WIDTH, result->code->total_share);
	if (layout->has_details)
		fprintf(out, "  %11u", result->experiments);
	fputs(result->phase_share < MARKED_PHASE ? " *\n" : "\n", out);
}

/* A bar for each tenth of the speedups, on one scale for the whole table. */
static char *sparkline(const struct layout *layout, const GArray *curve)
{
	static const char *const bars[2][8] = {
		{ "_", "_", ".", "-", "=", "+", "*", "#" },
		{ "\u2581", "\u2582", "\u2583", "\u2584", "\u2585", "\u2586", "\u2587", "\u2588" },
	};
	double sums[SPARK_STEPS] = { 0 }, counts[SPARK_STEPS] = { 0 };
	GString *text = g_string_new(NULL);

	for (unsigned int i = 1; i < curve->len; i++) {
		const struct curve_point *point = &g_array_index(curve, struct curve_point, i);
		int step = MAX((int)ceil(point->speedup * SPARK_STEPS - 1e-9) - 1, 0);

		sums[step] += point->gain.value * point->experiments;
		counts[step] += point->experiments;
	}
	for (int step = 0; step < SPARK_STEPS; step++) {
		double height = 7 * sums[step] / fmax(counts[step], 1) / layout->full_gain;

		if (counts[step] <= 0)
			g_string_append_c(text, ' ');
		else if (height < -1)
			g_string_append(text, layout->terminal->unicode ? "\u25be" : "v");
		else
			g_string_append(text, bars[layout->terminal->unicode]
						  [lround(fmin(fmax(height, 0), 7))]);
	}
	return g_string_free(text, FALSE);
}

static void print_second_line(const struct layout *layout, const struct result *result,
			      const char *source)
{
	const struct terminal *terminal = layout->terminal;
	const char *verdict = words_verdict(result);
	int room = MIN(terminal->width - SOURCE_COLUMN, MAX_SOURCE_WIDTH);
	g_autofree char *curve = sparkline(layout, result->curve);

	fprintf(terminal->out, "%*s", INDENT, "");
	terminal_put(terminal, verdict_styles[result->verdict], curve);
	fputs("  ", terminal->out);
	terminal_put(terminal, verdict_styles[result->verdict], verdict);
	if (source && room >= MIN_NAME_WIDTH) {
		g_autofree char *spaced = g_strchug(g_strdelimit(g_strdup(source), "\t", ' '));
		g_autofree char *text = terminal_fit(spaced, room, false);

		fprintf(terminal->out, "%*s", VERDICT_WIDTH + 2 - (int)strlen(verdict), "");
		terminal_put(terminal, STYLE_FAINT, text);
	}
	fputc('\n', terminal->out);
}

static void print_context(const struct terminal *terminal, const struct result *result)
{
	g_autofree char *context = words_context(result->code);
	g_autofree char *time = words_row_time(result->code, result->critical_share, true);

	terminal_put_aside(terminal, INDENT, words_row_reason(result));
	terminal_put_aside(terminal, INDENT, context);
	terminal_put_aside(terminal, INDENT, time);
}

void view_rows(const struct terminal *terminal, const struct profile *profile,
	       const GPtrArray *results, struct sources *sources)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) binaries = g_ptr_array_new_with_free_func(g_free);
	struct layout layout = { terminal, { names, 0 }, { binaries, 0 }, .full_gain = 0.1 };
	g_autofree char *directory = common_directory(results);
	const struct result *best = results->pdata[0];
	bool marked = false;

	fill_columns(&layout, profile, results, directory);
	squeeze(&layout);
	terminal_say(terminal, STYLE_PLAIN, "Predicted %s if the %s were %.0f%% faster:",
		     measure_titles[best->measure], noun_for(results),
		     words_percent(ANALYSIS_SHOWN_SPEEDUP));
	fputc('\n', terminal->out);
	print_heading(&layout);
	for (size_t i = 0; i < results->len; i++) {
		const struct result *result = results->pdata[i];
		bool worth = result->verdict == VERDICT_WORTH_OPTIMISING;

		fprintf(terminal->out, "%4zu", i + 1);
		print_cell(terminal, &layout.names, i + 1, worth ? STYLE_BOLD : STYLE_PLAIN);
		print_cell(terminal, &layout.binaries, i + 1, STYLE_PLAIN);
		print_figures(&layout, result);
		print_second_line(&layout, result, sources_line(sources, result->target, 0));
		print_context(terminal, result);
		marked = marked || result->phase_share < MARKED_PHASE;
	}
	fputc('\n', terminal->out);
	if (*directory)
		terminal_say(terminal, STYLE_PLAIN, "Files are in %s", directory);
	if (marked)
		terminal_say(terminal, STYLE_PLAIN,
			     "* Ran in only part of the run; its gain is scaled to the whole.");
}
