/* SPDX-License-Identifier: GPL-2.0 */
/* Which of a mark's levels to probe: one that is hit often, but not too often. */
#ifndef PLAN_MARK_LEVEL_H
#define PLAN_MARK_LEVEL_H

#include <stdbool.h>
#include <stdint.h>

/* Of one point. Starts zeroed. */
struct mark_level {
	unsigned int level;
	uint64_t hits;		/* lately */
	uint64_t span_ns;
};

void mark_level_observe(struct mark_level *mark, uint64_t hits, uint64_t span_ns);

/* True if the level has changed. Only level 0 is hit at every visit. */
bool mark_level_tune(struct mark_level *mark, bool may_skip_visits);

#endif
