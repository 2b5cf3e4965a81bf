// SPDX-License-Identifier: GPL-2.0
#include "view/diff.h"

#include <math.h>

#include "analysis/verdict.h"
#include "profile/syntax.h"
#include "view/json.h"
#include "view/words.h"

static const struct {
	const char *name;
	const char *headline;
	enum style style;
} changes[] = {
	[CHANGE_UNCLEAR] = { "unclear", "No clear change", STYLE_DOUBTFUL },
	[CHANGE_FASTER] = { "faster", "Faster", STYLE_GOOD },
	[CHANGE_SLOWER] = { "slower", "Slower", STYLE_BAD },
};

static void print_promise(const struct terminal *terminal, const struct comparison *comparison)
{
	const struct result *old = comparison->before.bottleneck, *same = comparison->same_line;
	double most = old->plateau.speedup > 0 ? old->plateau.gain :
		      fmax(old->slope.value, old->gain.value);
	g_autofree char *name = words_short_name(old->target);

	terminal_say(terminal, STYLE_PLAIN,
		     "The bottleneck was %s, which promised %.1f%% if %.0f%% faster, and %.1f%% %s",
		     name, words_percent(old->gain.value), words_percent(ANALYSIS_SHOWN_SPEEDUP),
		     words_percent(most), "at most.");
	if (comparison->change == CHANGE_FASTER)
		terminal_say(terminal, STYLE_PLAIN, "The change delivered %.0f%% of that most.",
			     words_percent(comparison->gain.value / most));
	if (!same)
		terminal_say(terminal, STYLE_PLAIN,
			     "That line has no result now: it has moved, gone, or become too cold.");
	else if (same != comparison->after.bottleneck)
		terminal_say(terminal, STYLE_PLAIN, "That line's gain is now %+.1f%% (%s).",
			     words_percent(same->gain.value), verdict_name(same->verdict));
}

static void print_next(const struct terminal *terminal, const struct comparison *comparison)
{
	const struct result *next = comparison->after.bottleneck;
	g_autofree char *name = next ? words_short_name(next->target) : NULL;

	if (!next) {
		terminal_say(terminal, STYLE_PLAIN,
			     "Nothing is now known to be worth optimising: see its report.");
		return;
	}
	terminal_say(terminal, STYLE_BOLD,
		     "The bottleneck is %s %s: making it %.0f%% faster gains %.1f%% (%.1f to %.1f).",
		     next == comparison->same_line ? "still" : "now", name,
		     words_percent(ANALYSIS_SHOWN_SPEEDUP), words_percent(next->gain.value),
		     words_percent(next->gain.low), words_percent(next->gain.high));
}

void view_diff(const struct terminal *terminal, const GArray *comparisons)
{
	for (unsigned int i = 0; i < comparisons->len; i++) {
		const struct comparison *one = &g_array_index(comparisons, struct comparison, i);
		g_autofree char *before = words_time(one->before.baseline_ns);
		g_autofree char *after = words_time(one->after.baseline_ns);

		terminal_say(terminal, STYLE_PLAIN, "Progress point %s, %s: %s before, %s after",
			     one->point, words_measure(one->measure), before, after);
		terminal_say(terminal, changes[one->change].style,
			     "%s: a gain of %+.1f%% (%+.1f to %+.1f).", changes[one->change].headline,
			     words_percent(one->gain.value), words_percent(one->gain.low),
			     words_percent(one->gain.high));
		if (one->before.bottleneck)
			print_promise(terminal, one);
		print_next(terminal, one);
		fputc('\n', terminal->out);
	}
	terminal_say(terminal, STYLE_FAINT,
		     "This takes the machine and the load to have been the same in both.");
}

static json_t *describe_result(const struct analysis *analysis, const struct result *result)
{
	return result ? view_json_result(analysis, result) : json_null();
}

static json_t *describe_side(const struct comparison_side *side)
{
	return json_pack("{sfso}", "baseline_ns", side->baseline_ns, "bottleneck",
			 describe_result(side->analysis, side->bottleneck));
}

json_t *view_diff_json(const GArray *comparisons)
{
	json_t *array = json_array();

	for (unsigned int i = 0; i < comparisons->len; i++) {
		const struct comparison *one = &g_array_index(comparisons, struct comparison, i);

		json_array_append_new(array, json_pack("{sosssssfsfsfsososo}",
			"point", syntax_string(one->point), "measure", measure_name(one->measure),
			"change", changes[one->change].name, "gain", one->gain.value,
			"gain_low", one->gain.low, "gain_high", one->gain.high,
			"before", describe_side(&one->before), "after", describe_side(&one->after),
			"same_line", describe_result(one->after.analysis, one->same_line)));
	}
	return json_pack("{ssso}", "schema", VIEW_DIFF_SCHEMA, "comparisons", array);
}
