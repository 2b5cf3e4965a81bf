// SPDX-License-Identifier: GPL-2.0
#include "truth.h"

#include "quota.h"

#define SETTLE_US	100000
#define WINDOW_US	1000000
/* Whole periods, and many, since the kernel enforces a quota only at its ticks. */
#define QUOTA_WINDOW_US	(20 * QUOTA_PERIOD_US)
#define WANTED_MARGIN	0.003
#define MAX_PAIRS	24

/* Where an operation is rare, a window must hold whole cycles: its edges are in the long wait. */
static struct visits edge_after(const struct scene *scene, unsigned int us)
{
	g_usleep(us);
	if (scene->row->every) {
		do
			subject_await(&scene->subject);
		while (atomic_load(&scene->subject.control->visits).count % scene->row->every);
	}
	return scene->subject.control->visits;
}

static double us_per_visit(struct scene *scene, bool faster)
{
	struct visits first, last;

	scene_change(scene, faster);
	first = edge_after(scene, SETTLE_US);
	last = edge_after(scene, scene->row->quota ? QUOTA_WINDOW_US : WINDOW_US);
	return (double)(last.last_us - first.last_us) / (last.count - first.count);
}

/* The second pair runs backwards, which cancels drift. */
void truth_time(struct scene *scene, struct pairs *pairs)
{
	double base = us_per_visit(scene, false), fast = us_per_visit(scene, true);

	pairs_add(pairs, base, fast);
	fast = us_per_visit(scene, true);
	base = us_per_visit(scene, false);
	pairs_add(pairs, base, fast);
}

void truth_complete(struct scene *scene, struct pairs *pairs)
{
	do
		truth_time(scene, pairs);
	while (pairs_gain(pairs).margin > WANTED_MARGIN && pairs->count < MAX_PAIRS);
}
