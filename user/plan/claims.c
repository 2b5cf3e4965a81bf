// SPDX-License-Identifier: GPL-2.0
#include "plan/claims.h"

#include <math.h>

#define MIN_EXPERIMENTS	4
#define CLAIM_ERRORS	3	/* standard errors taken off each line's slope */

/* Sums for the fit of a target's gains to its speedups. */
struct claim {
	double speedups;	/* squared, like the gains */
	double gains;
	double products;
	unsigned int experiments;
	bool is_leaf;
};

void claims_init(struct claims *claims)
{
	*claims = (struct claims){ .by_target = g_hash_table_new_full(NULL, NULL, NULL, g_free) };
}

void claims_clear(struct claims *claims)
{
	g_hash_table_unref(claims->by_target);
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
static void add_up(struct claims *claims)
{
	double leaves = 0, surest = 0;
	GHashTableIter next;
	void *value;

	claims->largest = 0;
	g_hash_table_iter_init(&next, claims->by_target);
	while (g_hash_table_iter_next(&next, NULL, &value)) {
		const struct claim *claim = value;

		claims->largest = fmax(claims->largest, claim->products / claim->speedups);
		leaves += claim->is_leaf ? sure_slope(claim) : 0;
		surest = fmax(surest, sure_slope(claim));
	}
	claims->sure = fmax(leaves, surest);
}

void claims_add(struct claims *claims, const struct choice *choice, double gain)
{
	struct claim *claim = g_hash_table_lookup(claims->by_target, choice->target);
	double fraction = choice->speedup / 100.0;

	if (!claim) {
		claim = g_new0(struct claim, 1);
		g_hash_table_insert(claims->by_target, (void *)choice->target, claim);
	}
	/* One stalled window must not outweigh all the others. */
	gain = fmax(gain, -fraction);
	claim->is_leaf = choice->is_leaf;
	claim->speedups += fraction * fraction;
	claim->gains += gain * gain;
	claim->products += fraction * gain;
	claim->experiments++;
	claims->nr_experiments++;
	add_up(claims);
}

void claims_forget(struct claims *claims, const struct target *target)
{
	g_hash_table_remove(claims->by_target, target);
	add_up(claims);
}
