// SPDX-License-Identifier: GPL-2.0
#include "discover/survey_rank.h"

#include <coz_abi.h>
#include <math.h>

#define IDEAL_RATE	1000.0
#define LOSS_PER_DECADE	0.03
#define UNITS_OF_WORK	"transaction|request|query|command"

/* The parts of a function's promise: its share of the stacks, its rate and its name. */
#define COVER_PART	0.3
#define AGREEMENT_PART	0.4
#define NAME_PART	0.3
/* A system call's: what it does, beside its rate. */
#define SENDING_PART	0.4
/* It puts a function after every system call. */
#define HOSTED_MERIT	0.3
#define STEADY_REPLIES	0.75

/* With no promise and with all. At good, steady rates the kinds never overtake each other. */
static const struct {
	double least, most;
} merits[CANDIDATE_KINDS] = {
	[CANDIDATE_MARK] = { 1.0, 1.0 },
	[CANDIDATE_USDT] = { 0.7, 0.9 },
	[CANDIDATE_FUNCTION] = { 0.3, 0.6 },
	[CANDIDATE_SYSCALL] = { 0.2, 0.25 },
};

static void free_candidate(void *data)
{
	struct point_candidate *candidate = data;

	g_free(candidate->name);
	g_free(candidate->spec);
	g_array_unref(candidate->probes);
	g_array_unref(candidate->sparse_probes);
	g_free(candidate);
}

GPtrArray *point_candidates_new(void)
{
	return g_ptr_array_new_with_free_func(free_candidate);
}

struct point_candidate *point_candidates_add(GPtrArray *candidates, enum candidate_kind kind,
					     const char *name, const char *spec)
{
	struct point_candidate *candidate = g_new0(struct point_candidate, 1);

	candidate->kind = kind;
	candidate->name = g_strdup(name);
	candidate->spec = g_strdup(spec);
	candidate->probes = g_array_new(FALSE, FALSE, sizeof(struct coz_probe));
	candidate->sparse_probes = g_array_new(FALSE, FALSE, sizeof(struct coz_probe));
	g_ptr_array_add(candidates, candidate);
	return candidate;
}

bool candidate_sounds_like_work(const char *name)
{
	return g_regex_match_simple(UNITS_OF_WORK, name, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

double candidate_steadiness(const uint64_t *hits, size_t nr_spans)
{
	uint64_t total = 0;
	size_t busy = 0;

	for (size_t i = 0; i < nr_spans; i++)
		total += hits[i];
	for (size_t i = 0; i < nr_spans; i++)
		busy += 2 * hits[i] * nr_spans >= total;
	return total ? (double)busy / (double)nr_spans : 0;
}

static double rate_fitness(double rate)
{
	if (rate <= 0 || rate > CANDIDATE_MAX_RATE)
		return 0;
	return MIN(1, MIN(rate / CANDIDATE_LOW_RATE, CANDIDATE_HIGH_RATE / rate)) *
	       MAX(1 - LOSS_PER_DECADE * fabs(log10(rate / IDEAL_RATE)), 0);
}

static double promise_of(const struct point_candidate *candidate)
{
	if (candidate->kind == CANDIDATE_SYSCALL)
		return SENDING_PART * candidate->promise + (1 - SENDING_PART) * candidate->agreement;
	if (candidate->kind != CANDIDATE_FUNCTION)
		return candidate->promise;
	return COVER_PART * candidate->promise + AGREEMENT_PART * candidate->agreement +
	       NAME_PART * candidate->aptness;
}

static double fitness(const struct point_candidate *candidate)
{
	double least = merits[candidate->kind].least, most = merits[candidate->kind].most;
	/* A recording skips visits to a mark, so no mark is too frequent. */
	double rate = candidate->kind == CANDIDATE_MARK ? MIN(candidate->rate, IDEAL_RATE) :
							  candidate->rate;

	/* A busy server's unit of work is frequent, and a turn of its event loop is no better for that. */
	if (candidate->agreement > 0 && rate <= CANDIDATE_MAX_RATE)
		rate = MIN(rate, CANDIDATE_HIGH_RATE);
	return (least + (most - least) * promise_of(candidate)) * rate_fitness(rate) *
	       (1 + 3 * candidate->steadiness) / 4 * (candidate->is_hosted ? HOSTED_MERIT : 1);
}

const struct point_candidate *point_candidates_replies(const GPtrArray *candidates)
{
	const struct point_candidate *replies = NULL;

	for (unsigned int i = 0; i < candidates->len; i++) {
		const struct point_candidate *candidate = candidates->pdata[i];

		if (candidate->is_reply && candidate->steadiness >= STEADY_REPLIES &&
		    !candidate->is_costly &&
		    candidate->rate >= (replies ? replies->rate : CANDIDATE_LOW_RATE))
			replies = candidate;
	}
	return replies;
}

/* A server sends about one reply for each unit of work. Half or twice that rate is no agreement. */
static void compare_with_replies(GPtrArray *candidates)
{
	const struct point_candidate *replies = point_candidates_replies(candidates);

	for (unsigned int i = 0; i < candidates->len; i++) {
		struct point_candidate *candidate = candidates->pdata[i];
		double ratio = replies ? candidate->rate / replies->rate : 0;

		candidate->agreement = ratio > 0 ? MAX(1 - fabs(log2(ratio)), 0) : 0;
	}
}

static int fittest_first(const void *a, const void *b)
{
	const struct point_candidate *left = *(struct point_candidate *const *)a;
	const struct point_candidate *right = *(struct point_candidate *const *)b;
	double lead = fitness(left) - fitness(right);

	if (lead != 0)
		return lead > 0 ? -1 : 1;
	return g_strcmp0(left->name, right->name);
}

void point_candidates_shortlist(GPtrArray *candidates)
{
	unsigned int listed[CANDIDATE_KINDS] = { 0 };
	unsigned int kept = 0;

	compare_with_replies(candidates);
	g_ptr_array_sort(candidates, fittest_first);
	for (unsigned int i = 0; i < candidates->len && kept < SHORTLIST_MAX; i++) {
		struct point_candidate *candidate = candidates->pdata[i];

		if (fitness(candidate) <= 0 || ++listed[candidate->kind] > SHORTLIST_MAX_OF_KIND)
			continue;
		candidates->pdata[i] = candidates->pdata[kept];
		candidates->pdata[kept++] = candidate;
	}
	g_ptr_array_set_size(candidates, (int)kept);
}
