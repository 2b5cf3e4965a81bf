// SPDX-License-Identifier: GPL-2.0
#include "view/words.h"

#include <math.h>

#include "analysis/verdict.h"
#include "view/sentences.h"
#include "view/wait_words.h"

/* Shares of the CPU time from which the kernel is mentioned: in a row, and for the whole. */
#define ROW_KERNEL_SHARE	0.005
#define WHOLE_KERNEL_SHARE	0.05

/* With less of the samples, the hottest code is not worth a word. */
#define HOT_SHARE		0.05

/* With less of its time on a CPU, the answer tells of its waits. */
#define MOSTLY_CPU		0.8

#define ROW_KERNEL_FUNCTIONS	3
#define ROW_OTHER_NAMES		4

#define TOO_VAGUE "More time is needed: a caller shows a gain, but not yet the code that holds it."
#define NO_GAIN "None of the code tried is worth optimising."
#define NO_GAIN_IN_WAITS "None of the waits tried is worth shortening."
#define NEXT_BOTTLENECK "something else is then the bottleneck."

double words_percent(double fraction)
{
	return round(fraction * 1000) / 10 + 0.0;
}

char *words_time(double ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	size_t unit = 0;

	for (; fabs(ns) >= 999.5 && unit + 1 < G_N_ELEMENTS(units); unit++)
		ns /= 1000;
	return g_strdup_printf("%.3g %s", ns, units[unit]);
}

const char *words_measure(enum measure measure)
{
	static const char *const names[NR_MEASURES] = {
		"time per visit", "mean latency", "p50 latency", "p99 latency",
	};

	return names[measure];
}

char *words_short_name(const struct target *target)
{
	struct target copy = *target;
	const char *slash = strrchr(target->name, '/');

	if (slash && target->kind == TARGET_LINE)
		copy.name = slash + 1;
	return target_spelling(&copy);
}

const char *words_function(const struct target *function)
{
	const char *path = function->object ?: "", *slash = strrchr(path, '/');
	const char *base = slash ? slash + 1 : path, *name = function->name;

	return g_str_has_prefix(name, base) && name[strlen(base)] == ':' ?
	       name + strlen(base) + 1 : name;
}

static void append_parts(GString *text, const GArray *parts, unsigned int most)
{
	for (unsigned int i = 0; parts && i < MIN(parts->len, most); i++) {
		const struct kernel_part *part = &g_array_index(parts, struct kernel_part, i);

		g_string_append_printf(text, "%s%s %.1f%%", i ? ", " : ": ", part->target->name,
				       words_percent(part->share));
	}
}

/* Its own function is named already. */
static void append_other_names(GString *text, const struct attribution *code)
{
	unsigned int count = 0;

	for (unsigned int i = 0; code->same && i < code->same->len; i++) {
		const struct target *other = ((struct attribution *)code->same->pdata[i])->target;
		g_autofree char *name = words_short_name(other);

		if (other == code->function || count++ >= ROW_OTHER_NAMES)
			continue;
		g_string_append(text, count > 1 ? ", " : text->len ? "; the same as " : "the same as ");
		g_string_append(text, other->kind == TARGET_LINE ? name : words_function(other));
	}
	if (count > ROW_OTHER_NAMES)
		g_string_append_printf(text, " and %u more", count - ROW_OTHER_NAMES);
}

char *words_context(const struct attribution *code)
{
	GString *text = g_string_new(NULL);

	if (code->function && code->function->kind == TARGET_FUNCTION)
		g_string_printf(text, "in %s", words_function(code->function));
	append_other_names(text, code);
	if (code->kernel_share >= ROW_KERNEL_SHARE) {
		g_string_append_printf(text, "%suser %.1f%%, kernel %.1f%%", text->len ? "; " : "",
				       words_percent(code->total_share - code->kernel_share),
				       words_percent(code->kernel_share));
		append_parts(text, code->kernel_functions, ROW_KERNEL_FUNCTIONS);
	}
	return g_string_free(text, FALSE);
}

static void add_clause(GString *text, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void add_clause(GString *text, const char *format, ...)
{
	va_list arguments;

	g_string_append(text, text->len ? "; " : "");
	va_start(arguments, format);
	g_string_append_vprintf(text, format, arguments);
	va_end(arguments);
}

char *words_row_time(const struct attribution *code, double critical_share, bool says_share)
{
	g_autofree char *change = wait_words_halved(code->target);
	g_autofree char *split = wait_words_split(code);
	const char *others = wait_words_others(code);
	GString *text = g_string_new(NULL);

	if (says_share && !isnan(critical_share))
		add_clause(text, "%.1f%% of the critical path", words_percent(critical_share));
	/* A profile with neither a path nor waits may be from before there were any. */
	if (wait_of_target(code->target))
		add_clause(text, "50%% means %s", change);
	else if (*split && (!isnan(critical_share) || attribution_time_in(code, COZ_WAIT_NONE) < 1))
		add_clause(text, "its time is %s", split);
	if (others)
		add_clause(text, "its wait for %s is not sped up", others);
	return g_string_free(text, FALSE);
}

const char *words_verdict(const struct result *result)
{
	if (result->verdict == VERDICT_WORTH_OPTIMISING && wait_of_target(result->target))
		return "worth having";
	return verdict_name(result->verdict);
}

const char *words_row_reason(const struct result *result)
{
	bool is_plain = result->reason == REASON_SURE_GAIN || result->reason == REASON_SURE_LOSS ||
			(result->reason == REASON_NEAR_ZERO && result->gain.high >= 0) ||
			(result->reason == REASON_POSSIBLE_GAIN && result->gain.low <= 0);

	return is_plain ? "" : verdict_reason(result->reason);
}

static void add_parts(GPtrArray *sentences, const char *title, const GArray *parts)
{
	g_autoptr(GString) text = g_string_new(title);

	append_parts(text, parts, parts->len);
	if (parts->len)
		sentences_add(sentences, "%s.", text->str);
}

char **words_kernel(const struct kernel_use *kernel)
{
	GPtrArray *sentences = g_ptr_array_new();

	if (!(kernel->share >= WHOLE_KERNEL_SHARE))
		return sentences_finish(sentences);
	sentences_add(sentences, "The kernel took %.1f%% of the CPU time.",
		      words_percent(kernel->share));
	if (kernel->softirq_share >= ROW_KERNEL_SHARE)
		sentences_add(sentences, "Softirqs took %.1f%%, which no line is charged for.",
			      words_percent(kernel->softirq_share));
	add_parts(sentences, "Its system calls", kernel->syscalls);
	add_parts(sentences, "Its hottest functions", kernel->functions);
	sentences_add(sentences,
		      "To try one, record with --what-if syscall:NAME or kernel:FUNCTION.");
	return sentences_finish(sentences);
}

static void point_inside(GPtrArray *sentences, const GPtrArray *ranking)
{
	const struct result *best = ranking->pdata[0];

	for (unsigned int i = 1; i < ranking->len; i++) {
		const struct result *line = ranking->pdata[i];
		const struct attribution *inside = attribution_within(line->code, best->target);
		g_autofree char *name = NULL;

		if (!inside || line->verdict != VERDICT_WORTH_OPTIMISING)
			continue;
		name = words_short_name(inside->target);
		sentences_add(sentences, "Its best line is %s, with a gain of %.1f%%.", name,
			      words_percent(line->gain.value));
		return;
	}
}

static void recommend_wait(GPtrArray *sentences, const struct result *best)
{
	g_autofree char *change = wait_words_halved(best->target);

	sentences_add(sentences, "With %s, %s falls by %.1f%%.", change,
		      words_measure(best->measure), words_percent(best->gain.value));
	if (best->plateau.speedup > 0)
		sentences_add(sentences, "The gain levels off at %.1f%%: " NEXT_BOTTLENECK,
			      words_percent(best->plateau.gain));
}

static void recommend_code(GPtrArray *sentences, const GPtrArray *ranking)
{
	const struct result *best = ranking->pdata[0];
	const struct attribution *code = best->code;
	g_autofree char *name = words_short_name(best->target);
	g_autofree char *split = wait_words_split(code);

	sentences_add(sentences, "Optimise %s: made %.0f%% faster, it cuts %s by %.1f%%.", name,
		      words_percent(ANALYSIS_SHOWN_SPEEDUP), words_measure(best->measure),
		      words_percent(best->gain.value));
	if (best->plateau.speedup > 0)
		sentences_add(sentences,
			      "The gain levels off at %.1f%% once it is %.0f%% faster: " NEXT_BOTTLENECK,
			      words_percent(best->plateau.gain),
			      words_percent(best->plateau.speedup));
	if (attribution_time_in(code, COZ_WAIT_NONE) < MOSTLY_CPU)
		sentences_add(sentences, "That is with its waits: its time is %s.", split);
	else if (2 * code->self_share < code->total_share)
		sentences_add(sentences,
			      "That is with all that it calls: %.0f%% of the CPU time, and %.0f%% by itself.",
			      words_percent(code->total_share), words_percent(code->self_share));
	point_inside(sentences, ranking);
}

static const struct result *result_of(const GPtrArray *ranking, const struct attribution *code)
{
	for (unsigned int i = 0; i < ranking->len; i++)
		if (((const struct result *)ranking->pdata[i])->code == code)
			return ranking->pdata[i];
	return NULL;
}

/* What an ordinary profiler would have pointed at. */
static void contrast(GPtrArray *sentences, const struct analysis *analysis,
		     const GPtrArray *ranking)
{
	const struct attribution *hottest = attributions_of(analysis->attributions, 0);
	const struct result *result, *best = ranking->pdata[0];
	g_autofree char *name = NULL, *effect = NULL;

	for (unsigned int i = 1; i < analysis->profile->targets->len; i++) {
		const struct attribution *code = attributions_of(analysis->attributions, i);

		hottest = code->sample_share > hottest->sample_share ? code : hottest;
	}
	result = result_of(ranking, hottest);
	if (!(hottest->sample_share >= HOT_SHARE) ||
	    (result && result->gain.value >= best->gain.value))
		return;
	if (result)
		effect = g_strdup_printf("its gain is %+.1f%% (%s)",
					 words_percent(result->gain.value),
					 verdict_name(result->verdict));
	else if (attribution_is_waiting(hottest, best->point))
		effect = g_strdup("nothing waits for it");
	else if (attributions_are_guided(analysis->attributions))
		effect = g_strdup("it was not asked about");
	else
		effect = g_strdup("it had too few experiments to judge");
	name = words_short_name(hottest->target);
	sentences_add(sentences, "The hottest code is %s, with %.0f%% of the samples, but %s.",
		      name, words_percent(hottest->sample_share), effect);
}

static size_t count_open_rivals(const GPtrArray *ranking, double gain)
{
	size_t count = 0;

	for (unsigned int i = 0; i < ranking->len; i++) {
		const struct result *result = ranking->pdata[i];

		count += result->reason == REASON_POSSIBLE_GAIN && result->gain.high > gain &&
			 result->code->may_lead;
	}
	return count;
}

static bool has_gain(const GPtrArray *ranking)
{
	for (unsigned int i = 0; i < ranking->len; i++)
		if (((const struct result *)ranking->pdata[i])->verdict == VERDICT_WORTH_OPTIMISING)
			return true;
	return false;
}

static bool has_only_waits(const GPtrArray *ranking)
{
	for (unsigned int i = 0; i < ranking->len; i++)
		if (!wait_of_target(((const struct result *)ranking->pdata[i])->target))
			return false;
	return true;
}

static void await_check(GPtrArray *sentences, const struct result *best)
{
	g_autofree char *name = words_short_name(best->target);

	sentences_add(sentences, "More time is needed: a rate limit has not been ruled out.");
	sentences_add(sentences,
		      "%s shows a gain of %.1f%%, which is false if the load sets the rate. %s", name,
		      words_percent(best->gain.value), "Record for longer (-d SECS).");
}

static void conclude(GPtrArray *sentences, const struct analysis *analysis,
		     const GPtrArray *ranking)
{
	const struct result *best = ranking->pdata[0];
	bool found = analysis_recommends(best);
	size_t rivals = count_open_rivals(ranking, found ? best->gain.value : 0);

	if (found && wait_of_target(best->target))
		recommend_wait(sentences, best);
	else if (found)
		recommend_code(sentences, ranking);
	else if (best->reason == REASON_UNCHECKED_RATE)
		await_check(sentences, best);
	else if (best->reason == REASON_PARTLY_SEEN && !rivals)
		sentences_add(sentences,
			      "No gain was seen, but the runtime may hide the time of this code. %s",
			      "The note below says how to show it.");
	else if (has_gain(ranking) || rivals)
		sentences_add(sentences, has_gain(ranking) ? TOO_VAGUE : WORDS_TOO_SOON);
	else
		sentences_add(sentences, has_only_waits(ranking) ? NO_GAIN_IN_WAITS : NO_GAIN);
	contrast(sentences, analysis, ranking);
	if (found && rivals)
		sentences_add(sentences,
			      "More time is needed to rule out %zu rival%s with too little data.",
			      rivals, words_plural(rivals));
}

char **words_answer(const struct analysis *analysis, const GPtrArray *ranking)
{
	GPtrArray *sentences = g_ptr_array_new();

	if (ranking->len)
		conclude(sentences, analysis, ranking);
	else
		sentences_add(sentences, WORDS_TOO_SOON);
	return sentences_finish(sentences);
}
