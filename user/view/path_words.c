// SPDX-License-Identifier: GPL-2.0
#include "view/path_words.h"

#include "analysis/spinning.h"
#include "base/clock.h"
#include "view/sentences.h"
#include "view/words.h"

/* Shares of the path. With less than the first, code has no place beside measured gains. */
#define NOTABLE_SHARE	0.05
#define LISTED_SHARE	0.001
#define NAMED_PART	0.005
#define NOTED_THROTTLE	0.01
#define NOTED_QUEUE	0.1
#define NOTED_IDLE	0.5

/* That is about 200 samples, with which a share of a half is uncertain by 0.07. */
#define THIN_NS		(200 * NS_PER_MS)

#define LOCK_NAMES	3
#define SPIN_NAMES	3

/* Shares of the CPU time. */
#define NOTED_SPINNING	0.02
#define NAMED_SPIN	0.005

const char *path_words_part(enum path_part part)
{
	static const char *const names[NR_PATH_PARTS] = {
		[PART_PROGRAM] = "the program's code",	[PART_LIBRARIES] = "libraries",
		[PART_KERNEL] = "the kernel",		[PART_DISK] = "disk",
		[PART_NETWORK] = "network",		[PART_TIMER] = "timers",
		[PART_CPU] = "queueing for a CPU",	[PART_THROTTLED] = "throttling",
		[PART_IDLE] = "waiting for requests",	[PART_OTHER] = "other waits",
		[PART_SPINNING] = "spinning while no thread works",
	};

	return names[part];
}

static int largest_part_first(const void *left, const void *right, void *data)
{
	const double *parts = data;
	double a = parts[*(const enum path_part *)left], b = parts[*(const enum path_part *)right];

	return (a < b) - (a > b);
}

static void add_parts(GPtrArray *sentences, const struct critical_path *path, enum measure measure)
{
	g_autoptr(GString) list = g_string_new(NULL);
	enum path_part order[NR_PATH_PARTS];

	for (enum path_part part = 0; part < NR_PATH_PARTS; part++)
		order[part] = part;
	g_qsort_with_data(order, NR_PATH_PARTS, sizeof(*order), largest_part_first,
			  (void *)path->parts);
	for (size_t i = 0; i < NR_PATH_PARTS && path->parts[order[i]] >= NAMED_PART; i++)
		g_string_append_printf(list, "%s%s %.0f%%", i ? ", " : "", path_words_part(order[i]),
				       words_percent(path->parts[order[i]]));
	sentences_add(sentences, "Critical path%s: %s.",
		      measure == MEASURE_P99 ? " of the slowest 1%" : "", list->str);
}

static void add_remarks(GPtrArray *sentences, const struct critical_path *path)
{
	g_autofree char *time = words_time(path->ns);

	if (path->ns < THIN_NS)
		sentences_add(sentences, "Only %s of it was seen, so its shares are rough.", time);
	if (path->parts[PART_THROTTLED] >= NOTED_THROTTLE)
		sentences_add(sentences, "The program is throttled by a CPU quota for %.0f%% %s",
			      words_percent(path->parts[PART_THROTTLED]),
			      "of that time, so CPU time off the path counts too.");
	if (path->queued_share >= NOTED_QUEUE)
		sentences_add(sentences, "Threads queued for the CPUs that ran %.0f%% of it.",
			      words_percent(path->queued_share));
	if (path->queued_share + path->parts[PART_CPU] >= NOTED_QUEUE)
		sentences_add(sentences, "To see what more CPUs would buy, record with %s.",
			      "--what-if wait:cpu");
	if (path->parts[PART_IDLE] >= NOTED_IDLE)
		sentences_add(sentences, "It mostly waits for requests, so its load sets its pace. %s",
			      "To follow each request, record with --latency.");
}

/* The experiments know of throttling too. */
static void add_throttling(GPtrArray *sentences, const struct profile *profile)
{
	double throttled_ns = 0, sampled_ns = 0;

	for (size_t i = 0; i < profile->experiments->len; i++) {
		throttled_ns += (double)profile_experiment(profile, i)->throttled_ns;
		sampled_ns += (double)profile_experiment(profile, i)->sampled_ns;
	}
	if (throttled_ns > NOTED_THROTTLE * sampled_ns)
		sentences_add(sentences, "The program is throttled by a CPU quota for %.0f%% %s",
			      words_percent(throttled_ns / (throttled_ns + sampled_ns)),
			      "of the time in which it could run.");
}

static char *name_of(const struct target *target)
{
	return target->kind == TARGET_FUNCTION ? g_strdup(words_function(target)) :
						 words_short_name(target);
}

static void append_code(GString *text, const struct attribution *code)
{
	g_autofree char *name = name_of(code->target);

	g_string_append(text, name);
	if (code->function && code->function->kind == TARGET_FUNCTION)
		g_string_append_printf(text, " in %s", words_function(code->function));
}

static char *describe_site(const struct path_site *site)
{
	g_autofree char *call = site->call ? name_of(site->call) : NULL;
	GString *text;

	if (!site->code)
		return g_strdup(call ?: "an unknown place");
	text = g_string_new(NULL);
	append_code(text, site->code);
	if (call)
		g_string_append_printf(text, " (%s)", call);
	return g_string_free(text, FALSE);
}

static char *describe_spin(const struct path_site *site)
{
	g_autofree char *binary = NULL;
	GString *text;

	if (!spinning_is_nameless(site->call) || !site->call->object)
		return describe_site(site);
	binary = g_path_get_basename(site->call->object);
	if (!site->code)
		return g_steal_pointer(&binary);
	text = g_string_new(NULL);
	append_code(text, site->code);
	g_string_append_printf(text, " (%s)", binary);
	return g_string_free(text, FALSE);
}

static void add_spinning(GPtrArray *sentences, const struct analysis *analysis)
{
	struct spinning spinning = spinning_find(analysis->profile, analysis->attributions);
	g_autoptr(GString) places = g_string_new(NULL);
	g_autoptr(GArray) sites = spinning.sites;

	if (spinning.share < NOTED_SPINNING)
		return;
	for (unsigned int i = 0; i < MIN(sites->len, SPIN_NAMES); i++) {
		const struct spin_site *site = &g_array_index(sites, struct spin_site, i);
		g_autofree char *name = describe_spin(&site->site);

		if (!i || site->share >= NAMED_SPIN)
			g_string_append_printf(places, "%s%.0f%% at %s", i ? ", " : "",
					       words_percent(site->share), name);
	}
	sentences_add(sentences, "Threads spend %.0f%% of their CPU time spinning, %s: %s.",
		      words_percent(spinning.share), "which is waiting in a loop", places->str);
	sentences_add(sentences, "A faster loop would gain nothing, so %s",
		      "that time counts for the code that they wait for.");
}

char **path_words_opening(const struct analysis *analysis, uint32_t point, enum measure measure)
{
	const struct critical_path *path = analysis_path(analysis, point, measure);
	GPtrArray *sentences = g_ptr_array_new();

	if (path && measure != MEASURE_P50) {
		add_parts(sentences, path, measure);
		add_remarks(sentences, path);
	} else if (measure == MEASURE_THROUGHPUT && profile_follows_paths(analysis->profile) &&
		   !analysis_path(analysis, point, MEASURE_LATENCY)) {
		sentences_add(sentences, "This point " PROFILE_NO_PATH_TEXT);
		add_throttling(sentences, analysis->profile);
	}
	if (measure == MEASURE_THROUGHPUT ||
	    (measure == MEASURE_LATENCY && !analysis_has_measure(analysis, point, MEASURE_THROUGHPUT)))
		add_spinning(sentences, analysis);
	return sentences_finish(sentences);
}

static void add_lead(GPtrArray *sentences, const struct critical_path *path)
{
	g_autofree char *name = NULL, *quoted = NULL;
	struct path_share best;

	if (!path->leaders->len) {
		sentences_add(sentences, "No code in scope stands out on the critical path.");
		return;
	}
	best = path_share_at(path->leaders, 0);
	name = words_short_name(best.code->target);
	quoted = g_shell_quote(name);
	sentences_add(sentences, "Look first at %s: it is on %.1f%% of the critical path.", name,
		      words_percent(best.share));
	sentences_add(sentences, "That is an estimate. To measure a gain, record with --what-if %s",
		      quoted);
}

char **path_words_answer(const struct analysis *analysis, uint32_t point, enum measure measure)
{
	const struct critical_path *path = analysis_path(analysis, point, measure);
	g_autoptr(GPtrArray) ranking = analysis_ranking(analysis, point, measure);
	size_t experiments = analysis_point(analysis, point)->rankings[measure].experiments;
	bool is_limited = measure == MEASURE_THROUGHPUT && !experiments &&
			  analysis->profile->limited_runs[point];
	GPtrArray *sentences;

	if (ranking->len || !path || measure == MEASURE_P50)
		return words_answer(analysis, ranking);
	sentences = g_ptr_array_new();
	if (experiments)
		sentences_add(sentences, WORDS_TOO_SOON);
	if (is_limited)
		sentences_add(sentences, "No speedup raises this rate: %s",
			      "the shares only tell where the time goes.");
	else
		add_lead(sentences, path);
	return sentences_finish(sentences);
}

static void add_names(GPtrArray *sentences, const char *title, const GArray *shares)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (unsigned int i = 0; i < MIN(shares->len, LOCK_NAMES); i++) {
		struct path_share one = path_share_at(shares, i);

		if (one.share < NOTABLE_SHARE)
			continue;
		g_string_append(text, text->len ? ", " : "");
		append_code(text, one.code);
		g_string_append_printf(text, " %.0f%%", words_percent(one.share));
	}
	if (text->len)
		sentences_add(sentences, "%s: %s.", title, text->str);
}

char **path_words_lock(const struct path_lock *lock)
{
	g_autofree char *waited = describe_site(&lock->waited);
	g_autofree char *released = describe_site(&lock->released);
	GPtrArray *sentences = g_ptr_array_new();
	double percent = words_percent(lock->share);

	if (lock->share < NOTABLE_SHARE || (lock->kind < LOCK_MUTEX && !lock->waited.code))
		return sentences_finish(sentences);
	if (lock->kind < LOCK_MUTEX)
		sentences_add(sentences, "For %.0f%% of the path, a thread waits at %s, %s %s.",
			      percent, waited, "until another wakes it at", released);
	else
		sentences_add(sentences, "%s is on %.0f%% of the path: %s %s, and released at %s.",
			      lock->kind == LOCK_MUTEX ? "A contended lock" :
							 "An exhausted pool or semaphore",
			      percent, "it is waited for at", waited, released);
	if (lock->waited.is_in_wrapper || lock->callers->len > 1)
		add_names(sentences, "Its chief callers", lock->callers);
	add_names(sentences, lock->kind < LOCK_MUTEX ? "What runs meanwhile" : "What runs under it",
		  lock->under);
	return sentences_finish(sentences);
}

GArray *path_words_unmeasured(const struct critical_path *path, const GPtrArray *ranking)
{
	g_autoptr(GHashTable) measured = g_hash_table_new(NULL, NULL);
	GArray *rows = g_array_new(FALSE, FALSE, sizeof(struct path_share));

	for (unsigned int i = 0; i < ranking->len; i++)
		g_hash_table_add(measured, (void *)((struct result *)ranking->pdata[i])->code);
	for (unsigned int i = 0; i < path->leaders->len; i++) {
		struct path_share row = path_share_at(path->leaders, i);

		if (!g_hash_table_contains(measured, row.code) &&
		    row.share >= (ranking->len ? NOTABLE_SHARE : LISTED_SHARE))
			g_array_append_val(rows, row);
	}
	return rows;
}
