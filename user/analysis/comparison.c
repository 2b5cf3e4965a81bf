// SPDX-License-Identifier: GPL-2.0
#include "analysis/comparison.h"

#include <math.h>

static const struct result *bottleneck_of(const GPtrArray *ranking)
{
	const struct result *best = ranking->len ? ranking->pdata[0] : NULL;

	return best && analysis_recommends(best) ? best : NULL;
}

static bool is_named_like(const struct attribution *code, const struct target *wanted)
{
	return code->target->kind == wanted->kind && code->target->line == wanted->line &&
	       g_str_equal(code->target->name, wanted->name);
}

static const struct result *find_line(const GPtrArray *ranking, const struct result *wanted)
{
	for (unsigned int i = 0; wanted && i < ranking->len; i++) {
		const struct result *result = ranking->pdata[i];
		const GPtrArray *same = result->code->same;

		for (unsigned int j = 0; same && j < same->len; j++)
			if (is_named_like(same->pdata[j], wanted->target))
				return result;
		if (is_named_like(result->code, wanted->target))
			return result;
	}
	return NULL;
}

static struct estimate gain_between(const struct ranking *before, const struct ranking *after)
{
	double ratio = after->baseline_ns / before->baseline_ns;
	double margin = hypot(after->baseline_margin_ns, ratio * before->baseline_margin_ns) /
			before->baseline_ns;

	return (struct estimate){ 1 - ratio, 1 - ratio - margin, 1 - ratio + margin };
}

static void compare(GArray *comparisons, const struct analysis *before, uint32_t old_point,
		    const struct analysis *after, uint32_t new_point, enum measure measure)
{
	const struct ranking *old = &analysis_point(before, old_point)->rankings[measure];
	const struct ranking *new = &analysis_point(after, new_point)->rankings[measure];
	g_autoptr(GPtrArray) old_lines = analysis_ranking(before, old_point, measure);
	g_autoptr(GPtrArray) new_lines = analysis_ranking(after, new_point, measure);
	struct comparison comparison = {
		.point = analysis_point(before, old_point)->name,
		.measure = measure,
		.before = { before, old->baseline_ns, bottleneck_of(old_lines) },
		.after = { after, new->baseline_ns, bottleneck_of(new_lines) },
		.gain = gain_between(old, new),
		.same_line = find_line(new_lines, bottleneck_of(old_lines)),
	};

	if (comparison.gain.low > 0)
		comparison.change = CHANGE_FASTER;
	else if (comparison.gain.high < 0)
		comparison.change = CHANGE_SLOWER;
	if (isfinite(comparison.gain.low))
		g_array_append_val(comparisons, comparison);
}

GArray *comparisons_new(const struct analysis *before, const struct analysis *after)
{
	GArray *comparisons = g_array_new(FALSE, FALSE, sizeof(struct comparison));

	for (uint32_t old = 0; old < before->points->len; old++) {
		int new = analysis_find_point(after, analysis_point(before, old)->name);

		for (enum measure measure = 0; new >= 0 && measure < NR_MEASURES; measure++)
			compare(comparisons, before, old, after, new, measure);
	}
	return comparisons;
}
