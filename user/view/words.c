// SPDX-License-Identifier: GPL-2.0
#include "view/words.h"

#include <math.h>

#include "analysis/verdict.h"

#define TOO_SOON "More time is needed: nothing shows a gain beyond the noise yet."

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

	if (slash && target->line)
		copy.name = slash + 1;
	return target_spelling(&copy);
}

static void add(GPtrArray *sentences, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void add(GPtrArray *sentences, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_ptr_array_add(sentences, g_strdup_vprintf(format, arguments));
	va_end(arguments);
}

static void recommend(GPtrArray *sentences, const struct result *best)
{
	g_autofree char *name = words_short_name(best->target);

	add(sentences, "Optimise %s: made %.0f%% faster, it cuts %s by %.1f%%.", name,
	    words_percent(ANALYSIS_SHOWN_SPEEDUP), words_measure(best->measure),
	    words_percent(best->gain.value));
	if (best->plateau.speedup > 0)
		add(sentences, "The gain levels off at %.1f%% once it is %.0f%% faster: %s",
		    words_percent(best->plateau.gain), words_percent(best->plateau.speedup),
		    "something else is then the bottleneck.");
}

static const struct result *result_at(const GPtrArray *ranking,
				      const struct target *target)
{
	for (unsigned int i = 0; i < ranking->len; i++)
		if (((const struct result *)ranking->pdata[i])->target == target)
			return ranking->pdata[i];
	return NULL;
}

/* What an ordinary profiler would have pointed at. */
static void contrast(GPtrArray *sentences, const struct analysis *analysis,
		     const GPtrArray *ranking)
{
	const struct profile *profile = analysis->profile;
	const double *shares = analysis->sample_shares;
	const struct result *result, *best = ranking->pdata[0];
	g_autofree char *name = NULL, *effect = NULL;
	unsigned int hottest = 0;

	for (unsigned int line = 1; line < profile->targets->len; line++)
		hottest = shares[line] > shares[hottest] ? line : hottest;
	result = result_at(ranking, profile->targets->pdata[hottest]);
	if (isnan(shares[hottest]) || (result && result->gain.value >= best->gain.value))
		return;
	if (result)
		effect = g_strdup_printf("its gain is %+.1f%% (%s)", words_percent(result->gain.value),
					 verdict_name(result->verdict));
	else if (profile_is_spin_wait(profile, profile->targets->pdata[hottest]))
		effect = g_strdup("nothing waits for it");
	else
		effect = g_strdup("it had too few experiments to judge");
	name = words_short_name(profile->targets->pdata[hottest]);
	add(sentences, "The hottest code is %s, with %.0f%% of the samples, but %s.", name,
	    words_percent(shares[hottest]), effect);
}

static size_t count_open_rivals(const GPtrArray *ranking, double slope)
{
	size_t count = 0;

	for (unsigned int i = 0; i < ranking->len; i++) {
		const struct result *result = ranking->pdata[i];

		count += result->verdict == VERDICT_TOO_LITTLE_DATA && result->slope.high > slope;
	}
	return count;
}

static void conclude(GPtrArray *sentences, const struct analysis *analysis,
		     const GPtrArray *ranking)
{
	const struct result *best = ranking->pdata[0];
	bool found = best->verdict == VERDICT_WORTH_OPTIMISING;
	size_t rivals = count_open_rivals(ranking, found ? best->slope.value : 0);

	if (found)
		recommend(sentences, best);
	else
		add(sentences, rivals ? TOO_SOON : "None of the code tried is worth optimising.");
	contrast(sentences, analysis, ranking);
	if (found && rivals)
		add(sentences, "More time is needed to rule out %zu rival%s with too little data.",
		    rivals, words_plural(rivals));
}

char **words_answer(const struct analysis *analysis, const GPtrArray *ranking)
{
	GPtrArray *sentences = g_ptr_array_new();

	if (ranking->len)
		conclude(sentences, analysis, ranking);
	else
		add(sentences, TOO_SOON);
	g_ptr_array_add(sentences, NULL);
	return (char **)g_ptr_array_free(sentences, FALSE);
}
