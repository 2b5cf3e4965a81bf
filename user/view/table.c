// SPDX-License-Identifier: GPL-2.0
#include "view/table.h"

#include <math.h>

#include "analysis/percentile.h"
#include "view/path_rows.h"
#include "view/path_words.h"
#include "view/programs.h"
#include "view/rows.h"
#include "view/words.h"

#define MAX_NOTES 10

#define SAY(terminal, ...) terminal_say(terminal, STYLE_PLAIN, __VA_ARGS__)

static void print_omissions(const struct terminal *terminal, const struct ranking *ranking,
			    enum measure measure)
{
	size_t thin = ranking->thin_targets;

	if (thin && measure_is_percentile(measure))
		SAY(terminal, "%zu line%s had too few requests to rank: that takes %u in %d %s %s",
		    thin, words_plural(thin), percentile_min_requests(measure),
		    PERCENTILE_MIN_WINDOWS, "experiments at one speedup.",
		    "Record for longer, or with fewer speedups, as in --speedups 0,50.");
	else if (thin)
		SAY(terminal, "%zu more had too few experiments to rank.", thin);
	if (ranking->unmatched)
		SAY(terminal, "Left out %zu experiment%s with no 0%% baseline in the same run.",
		    ranking->unmatched, words_plural(ranking->unmatched));
	if (ranking->stalled)
		SAY(terminal, "Left out %zu experiment%s in which the program was %s.",
		    ranking->stalled, words_plural(ranking->stalled), "idle, stopped or frozen");
}

static void print_spin_waits(const struct terminal *terminal, const struct profile *profile)
{
	struct programs *programs = programs_new(profile);

	for (size_t i = 0; i < profile->spin_waits->len; i++) {
		const struct target *target = profile->spin_waits->pdata[i];
		g_autofree char *program = programs ? programs_name(programs, target) : NULL;
		g_autofree char *name = target_spelling(target);

		fputc('\n', terminal->out);
		SAY(terminal, "%s%s%s %s", name, program ? " in " : "", program ?: "",
		    PROFILE_SPIN_WAIT_TEXT);
		SAY(terminal, PROFILE_SPIN_WAIT_REMEDY);
	}
	programs_free(programs);
}

static void print_kernel(const struct terminal *terminal, const struct analysis *analysis)
{
	g_auto(GStrv) sentences = words_kernel(attributions_kernel(analysis->attributions));

	if (*sentences)
		fputc('\n', terminal->out);
	terminal_say_all(terminal, sentences);
}

static void print_heading(const struct terminal *terminal, const char *name,
			  const struct ranking *ranking, enum measure measure, bool has_path)
{
	g_autoptr(GString) title = g_string_new(NULL);
	g_autofree char *time = words_time(ranking->baseline_ns);

	if (measure == MEASURE_THROUGHPUT) {
		g_string_printf(title, "Progress point %s", name);
	} else {
		fputc('\n', terminal->out);
		g_string_printf(title, "Latency of %s, %s", name,
				measure == MEASURE_LATENCY ? "mean" : measure_name(measure));
		if (isfinite(ranking->baseline_ns))
			g_string_append_printf(title, " %s", time);
	}
	if (has_path && !ranking->experiments)
		SAY(terminal, "%s: no gain is measured", title->str);
	else
		SAY(terminal, "%s: %zu experiment%s, %zu at 0%% speedup", title->str,
		    ranking->experiments, words_plural(ranking->experiments), ranking->baselines);
}

static void print_gains(const struct terminal *terminal, const struct profile *profile,
			GPtrArray *ranking, size_t most, struct sources *sources)
{
	g_autoptr(GPtrArray) rows = g_ptr_array_copy(ranking, NULL, NULL);

	g_ptr_array_set_size(rows, (int)MIN(ranking->len, most));
	if (rows->len)
		view_rows(terminal, profile, rows, sources);
	if (ranking->len > rows->len)
		SAY(terminal, "Showing %u of %u ranked lines; --top N shows more.", rows->len,
		    ranking->len);
}

static void print_ranking(const struct terminal *terminal, const struct analysis *analysis,
			  const struct view_choice *choice, uint32_t point, enum measure measure)
{
	const struct point_summary *summary = analysis_point(analysis, point);
	const struct critical_path *path = analysis_path(analysis, point, measure);
	g_autoptr(GPtrArray) ranking = analysis_ranking(analysis, point, measure);
	g_auto(GStrv) opening = path_words_opening(analysis, point, measure);
	g_auto(GStrv) answer = path_words_answer(analysis, point, measure);
	size_t most = choice->top ?: VIEW_TABLE_ROWS;

	print_heading(terminal, summary->name, &summary->rankings[measure], measure, path);
	terminal_say_all(terminal, opening);
	fputc('\n', terminal->out);
	for (char **sentence = answer; *sentence; sentence++)
		terminal_say(terminal, sentence == answer ? STYLE_BOLD : STYLE_PLAIN, "%s",
			     *sentence);
	fputc('\n', terminal->out);
	print_gains(terminal, analysis->profile, ranking, most, choice->sources);
	print_omissions(terminal, &summary->rankings[measure], measure);
	/* The mean has just shown the same path. */
	if (!path || measure == MEASURE_P50)
		return;
	view_path_rows(terminal, analysis->profile, path, ranking, most, choice->sources);
	view_path_locks(terminal, path);
}

static void print_point(const struct terminal *terminal, const struct analysis *analysis,
			const struct view_choice *choice, uint32_t point)
{
	const struct point_summary *summary = analysis_point(analysis, point);
	unsigned int limited_runs = analysis->profile->limited_runs[point];
	const struct ranking *rankings = summary->rankings;

	if (limited_runs) {
		terminal_say(terminal, STYLE_DOUBTFUL, "Progress point %s %s", summary->name,
			     PROFILE_RATE_LIMITED_TEXT);
		SAY(terminal, PROFILE_RATE_LIMITED_REMEDY);
		SAY(terminal, "Left out %u rate-limited run%s, for throughput only.", limited_runs,
		    words_plural(limited_runs));
	}
	for (enum measure measure = 0; measure < NR_MEASURES; measure++) {
		if (analysis_has_measure(analysis, point, measure) ||
		    (measure == MEASURE_THROUGHPUT && !limited_runs &&
		     !analysis_has_measure(analysis, point, MEASURE_LATENCY)))
			print_ranking(terminal, analysis, choice, point, measure);
	}
	if (rankings[MEASURE_LATENCY].experiments && !rankings[MEASURE_P50].experiments)
		SAY(terminal, "No p50 or p99: requests overlap on a thread, or change threads.");
}

void view_notes(const struct terminal *terminal, const struct profile *profile)
{
	for (size_t i = 0; i < MIN(profile->notes->len, MAX_NOTES); i++)
		SAY(terminal, "Note: %s", (const char *)profile->notes->pdata[i]);
	if (profile->notes->len > MAX_NOTES)
		SAY(terminal, "Showing %d of %u notes; report --json lists them all.", MAX_NOTES,
		    profile->notes->len);
}

void view_table(const struct terminal *terminal, const struct analysis *analysis,
		const struct view_choice *choice)
{
	for (uint32_t point = 0; point < analysis->points->len; point++) {
		if (!view_shows_point(choice, analysis, point))
			continue;
		if (point && !choice->point)
			fputc('\n', terminal->out);
		print_point(terminal, analysis, choice, point);
	}
	print_kernel(terminal, analysis);
	print_spin_waits(terminal, analysis->profile);
	view_notes(terminal, analysis->profile);
}
