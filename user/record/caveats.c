// SPDX-License-Identifier: GPL-2.0
#include "record/caveats.h"

struct caveats {
	struct scheduler *scheduler;
	const struct points *points;
	struct messages *messages;
	double max_slowdown;

	const char *rate_limited[COZ_MAX_POINTS + 1];
	unsigned int nr_limited;
	GArray *spin_waits;	/* struct target */
	unsigned int limited_taken;
	unsigned int spin_waits_taken;
};

struct caveats *caveats_new(struct scheduler *scheduler, const struct points *points,
			    struct messages *messages, double max_slowdown)
{
	struct caveats *caveats = g_new0(struct caveats, 1);

	caveats->scheduler = scheduler;
	caveats->points = points;
	caveats->messages = messages;
	caveats->max_slowdown = max_slowdown;
	caveats->spin_waits = g_array_new(FALSE, FALSE, sizeof(struct target));
	return caveats;
}

void caveats_free(struct caveats *caveats)
{
	g_array_unref(caveats->spin_waits);
	g_free(caveats);
}

static void relay_spin_wait(struct caveats *caveats, const struct target *target)
{
	g_autofree char *name = target_spelling(target);

	g_array_append_vals(caveats->spin_waits, target, 1);
	messages_warn(caveats->messages, "%s %s\n%s", name, PROFILE_SPIN_WAIT_TEXT,
		      PROFILE_SPIN_WAIT_REMEDY);
}

static void relay_rate_limit(struct caveats *caveats, uint32_t point)
{
	const char *name = points_at(caveats->points, point)->name;

	caveats->rate_limited[caveats->nr_limited++] = name;
	messages_warn(caveats->messages, "progress point %s %s\n%s", name,
		      PROFILE_RATE_LIMITED_TEXT, PROFILE_RATE_LIMITED_REMEDY);
}

static void relay_misfit(struct caveats *caveats, const struct coz_experiment *experiment)
{
	messages_warn_and_keep(caveats->messages,
			       "--max-slowdown %g leaves too little for a window of %.0f ms at a speedup of %u%%: such experiments are skipped. %s",
			       caveats->max_slowdown,
			       (double)(experiment->warmup_ns + experiment->length_ns) / NS_PER_MS,
			       experiment->speedup / WINDOW_PER_PERCENT,
			       "Raise it, or try lower speedups or a busier point.");
}

void caveats_relay(struct caveats *caveats)
{
	struct scheduler_finding finding;

	while (scheduler_take_finding(caveats->scheduler, &finding)) {
		if (finding.kind == FOUND_SPIN_WAIT)
			relay_spin_wait(caveats, finding.target);
		else if (finding.kind == FOUND_RATE_LIMIT)
			relay_rate_limit(caveats, finding.point);
		else
			relay_misfit(caveats, &finding.experiment);
	}
}

static struct profile_verdicts caveats_from(const struct caveats *caveats, unsigned int point,
					    unsigned int target)
{
	const GArray *targets = caveats->spin_waits;

	return (struct profile_verdicts){
		.rate_limited = caveats->rate_limited + point,
		.spin_waits = target < targets->len ?
			      &g_array_index(targets, struct target, target) : NULL,
		.nr_spin_waits = targets->len - target,
	};
}

struct profile_verdicts caveats_all(const struct caveats *caveats)
{
	return caveats_from(caveats, 0, 0);
}

struct profile_verdicts caveats_take_new(struct caveats *caveats)
{
	struct profile_verdicts fresh = caveats_from(caveats, caveats->limited_taken,
						     caveats->spin_waits_taken);

	caveats->limited_taken = caveats->nr_limited;
	caveats->spin_waits_taken = caveats->spin_waits->len;
	return fresh;
}
