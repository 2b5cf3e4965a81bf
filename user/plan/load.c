// SPDX-License-Identifier: GPL-2.0
#include "plan/load.h"

#include <glib.h>
#include <math.h>

#define KEPT_PAIRS	32
#define FIRST_PAIRS	3
#define MIN_EXPERIMENTS	4
#define CLAIM_ERRORS	3	/* standard errors taken off each line's slope */
#define MIN_CLAIM	0.1	/* a smaller sum of slopes is too little to refute */
#define UNMOVED		0.4	/* of the loss that was implied */

/*
 * A sign test, which a stalled machine can't sway. These are the log odds of a pair under a limited
 * rate (9 in 10 unmoved) against a free one that is drowned in noise (5 in 10).
 */
#define ODDS_UNMOVED	0.59
#define ODDS_MOVED	(-1.61)
#define ODDS_LIMITED	7
#define ODDS_FREE	(-8)

#define SHARE_UNDECIDED	0.08
#define SHARE_SELDOM	0.02

/* Sums for the fit of a target's gains to its speedups. */
struct claim {
	double speedups;	/* squared, like the gains */
	double gains;
	double products;
	unsigned int experiments;
	bool is_leaf;
};

struct pair {
	double loss;		/* per unit of slowdown */
	double busy;
};

struct load {
	GHashTable *claims;	/* by target */
	double claimed;		/* by the slopes that are beyond doubt */
	double period;		/* of the last baseline; 0 before the first */
	double busy;
	struct pair pairs[KEPT_PAIRS];
	uint64_t nr_pairs;
	bool limited;
};

struct load *load_new(void)
{
	struct load *load = g_new0(struct load, 1);

	load->claims = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	return load;
}

void load_free(struct load *load)
{
	g_hash_table_unref(load->claims);
	g_free(load);
}

void load_note_baseline(struct load *load, double period, double busy)
{
	load->period = period;
	load->busy = busy;
}

static double sure_slope(const struct claim *claim)
{
	double slope, variance;

	if (claim->experiments < MIN_EXPERIMENTS)
		return 0;
	slope = claim->products / claim->speedups;
	variance = fmax(claim->gains - slope * claim->products, 0) / (claim->experiments - 1);
	return fmax(slope - CLAIM_ERRORS * sqrt(variance / claim->speedups), 0);
}

/* A caller claims again what its callees do, so only the leaves' claims add up. */
static void add_up_claims(struct load *load)
{
	double leaves = 0, largest = 0;
	GHashTableIter claims;
	void *claim;

	g_hash_table_iter_init(&claims, load->claims);
	while (g_hash_table_iter_next(&claims, NULL, &claim)) {
		leaves += ((struct claim *)claim)->is_leaf ? sure_slope(claim) : 0;
		largest = fmax(largest, sure_slope(claim));
	}
	load->claimed = fmax(leaves, largest);
}

void load_note_experiment(struct load *load, const struct choice *choice, double period)
{
	struct claim *claim = g_hash_table_lookup(load->claims, choice->target);
	double fraction = choice->speedup / 100.0, gain;

	if (load->period <= 0)
		return;
	if (!claim) {
		claim = g_new0(struct claim, 1);
		g_hash_table_insert(load->claims, (void *)choice->target, claim);
	}
	/* One stalled window must not outweigh all the others. */
	gain = fmax(1 - period / load->period, -fraction);
	claim->is_leaf = choice->is_leaf;
	claim->speedups += fraction * fraction;
	claim->gains += gain * gain;
	claim->products += fraction * gain;
	claim->experiments++;
	add_up_claims(load);
}

void load_forget_target(struct load *load, const struct target *target)
{
	g_hash_table_remove(load->claims, target);
	add_up_claims(load);
}

static double odds_of_limit(const struct load *load)
{
	double odds = 0;

	for (size_t i = 0; i < MIN(load->nr_pairs, KEPT_PAIRS); i++) {
		const struct pair *pair = &load->pairs[i];
		double implied = fmin(fmin(load->claimed, pair->busy), 1);

		if (implied >= MIN_CLAIM)
			odds += pair->loss < UNMOVED * implied ? ODDS_UNMOVED : ODDS_MOVED;
	}
	return odds;
}

bool load_note_check(struct load *load, double period)
{
	if (load->limited || load->period <= 0)
		return false;
	load->pairs[load->nr_pairs++ % KEPT_PAIRS] = (struct pair){
		.loss = (period / load->period - 1) * 100 / LOAD_CHECK_PERCENT,
		.busy = load->busy,
	};
	load->limited = odds_of_limit(load) >= ODDS_LIMITED;
	return load->limited;
}

double load_check_share(const struct load *load)
{
	if (load->limited || load->period <= 0)
		return 0;
	if (load->nr_pairs < FIRST_PAIRS)
		return LOAD_EAGER_SHARE;
	if (load->claimed < MIN_CLAIM || odds_of_limit(load) <= ODDS_FREE)
		return SHARE_SELDOM;
	return load->nr_pairs < KEPT_PAIRS ? LOAD_EAGER_SHARE : SHARE_UNDECIDED;
}
