// SPDX-License-Identifier: GPL-2.0
#include "plan/mark_level.h"

#include "base/clock.h"
#include <glib.h>

#include "model/mark.h"

/* Hits a second. They are over a level's step apart, so a steady rate has a level that it keeps. */
#define MAX_HIT_RATE	2000.0
#define MIN_HIT_RATE	60.0
#define MIN_HITS	50

void mark_level_observe(struct mark_level *mark, uint64_t hits, uint64_t span_ns)
{
	mark->hits += hits;
	mark->span_ns += span_ns;
}

static unsigned int best_level(const struct mark_level *mark)
{
	double rate = (double)mark->hits * NS_PER_SECOND / (double)MAX(mark->span_ns, 1);
	unsigned int level = mark->level;

	if (level && rate < MIN_HIT_RATE && mark->span_ns >= NS_PER_SECOND)
		return level - 1;
	for (; mark->hits >= MIN_HITS && rate > MAX_HIT_RATE && level + 1 < MARK_LEVELS; level++)
		rate /= 1 << MARK_LEVEL_BITS;
	return level;
}

bool mark_level_tune(struct mark_level *mark, bool may_skip_visits)
{
	unsigned int level = may_skip_visits ? best_level(mark) : 0;
	bool moves = level != mark->level;

	if (moves || mark->span_ns >= NS_PER_SECOND)
		*mark = (struct mark_level){ .level = level };
	return moves;
}
