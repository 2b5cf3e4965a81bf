/* SPDX-License-Identifier: GPL-2.0 */
/* What the experiments so far claim that faster code would gain, for one point. */
#ifndef PLAN_CLAIMS_H
#define PLAN_CLAIMS_H

#include "plan/choice.h"

/* Slopes are gains per unit of speedup. */
struct claims {
	GHashTable *by_target;
	double sure;		/* the slopes that are beyond doubt, added up */
	double largest;		/* however doubtful */
	uint64_t nr_experiments;
};

void claims_init(struct claims *claims);
void claims_clear(struct claims *claims);

void claims_add(struct claims *claims, const struct choice *choice, double gain);
void claims_forget(struct claims *claims, const struct target *target);

#endif
