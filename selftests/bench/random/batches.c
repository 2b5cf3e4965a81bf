// SPDX-License-Identifier: GPL-2.0
#include "batches.h"

#include <err.h>
#include <glib.h>

#define STALL_MS 30000

/* Sleeps in steps of @ms until there has been a visit. */
static struct visits visits_after(const struct control *control, unsigned int ms)
{
	struct visits before = control->visits, after;

	for (unsigned int waited = 0; waited < STALL_MS; waited += ms) {
		g_usleep(ms * 1000);
		after = control->visits;
		if (after.count != before.count)
			return after;
	}
	errx(1, "the program has made no progress for %d s", STALL_MS / 1000);
}

void batches_time(const struct batches *batches, const struct control *control,
		  struct pairs *pairs)
{
	struct visits first = visits_after(control, batches->settle_ms);

	for (unsigned int i = 0; i < batches->count; i++) {
		struct visits last = visits_after(control, batches->ms);

		pairs_add(pairs, last.count - first.count, last.last_us - first.last_us);
		first = last;
	}
}

struct estimate batches_gain(const struct pairs *base, const struct pairs *fast)
{
	return estimate_gain(pairs_ratio(base), pairs_ratio(fast));
}
