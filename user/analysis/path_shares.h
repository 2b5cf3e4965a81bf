/* SPDX-License-Identifier: GPL-2.0 */
/* Adds up some of a critical path's time by target, and puts the targets in order. */
#ifndef ANALYSIS_PATH_SHARES_H
#define ANALYSIS_PATH_SHARES_H

#include "analysis/attribution.h"

struct path_share {
	const struct attribution *code;
	double share;
};

struct path_shares;

struct path_shares *path_shares_new(void);
void path_shares_free(struct path_shares *shares);

void path_shares_add(struct path_shares *shares, const struct attribution *code, double ns);
double path_shares_ns(const struct path_shares *shares, const struct attribution *code);

/* Whether @code could be the answer: no loop, wrapper or spin-wait, and no other code's double. */
static inline bool path_may_lead(const struct attribution *code)
{
	return code->in_scope && code->is_specific && !code->is_waiting && !code->same_as;
}

/* A new array of struct path_share, as shares of @whole_ns, the largest first. */
GArray *path_shares_sorted(const struct path_shares *shares, double whole_ns);

/* Only those that may lead, and first the most specific that holds nearly the largest share. */
GArray *path_shares_leaders(const struct path_shares *shares, const struct attributions *all,
			    double whole_ns);

static inline struct path_share path_share_at(const GArray *ranked, size_t index)
{
	return g_array_index(ranked, struct path_share, index);
}

#endif
