// SPDX-License-Identifier: GPL-2.0
#include "record/caveats.h"

/* Points, in the order in which they were found. */
struct point_list {
	const char *names[COZ_MAX_POINTS + 1];
	unsigned int count;
	unsigned int taken;
};

struct caveats {
	struct scheduler *scheduler;
	const struct points *points;
	struct messages *messages;
	double max_slowdown;

	struct point_list limited;
	struct point_list not_limited;
	struct point_list untrusted;
	char *reasons[COZ_MAX_POINTS];	/* for those */
	GArray *spin_waits;	/* struct target */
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
	for (unsigned int i = 0; i < caveats->untrusted.count; i++)
		g_free(caveats->reasons[i]);
	g_array_unref(caveats->spin_waits);
	g_free(caveats);
}

static const char *add_point(const struct caveats *caveats, struct point_list *list, uint32_t point)
{
	list->names[list->count] = points_at(caveats->points, point)->name;
	return list->names[list->count++];
}

void caveats_distrust_latency(struct caveats *caveats, uint32_t point, const char *reason)
{
	if (g_strv_contains(caveats->untrusted.names, points_at(caveats->points, point)->name))
		return;
	caveats->reasons[caveats->untrusted.count] = g_strdelimit(g_strdup(reason), "\n", ' ');
	messages_warn(caveats->messages, "the latency of %s %s: %s",
		      add_point(caveats, &caveats->untrusted, point), PROFILE_UNTRUSTED_TEXT, reason);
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
	const char *name = add_point(caveats, &caveats->limited, point);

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

	for (uint32_t i = 0; i < points_count(caveats->points); i++)
		scheduler_name_point(caveats->scheduler, i, points_at(caveats->points, i)->name);
	while (scheduler_take_finding(caveats->scheduler, &finding)) {
		if (finding.kind == FOUND_SPIN_WAIT)
			relay_spin_wait(caveats, finding.target);
		else if (finding.kind == FOUND_RATE_LIMIT)
			relay_rate_limit(caveats, finding.point);
		else if (finding.kind == FOUND_NO_RATE_LIMIT)
			add_point(caveats, &caveats->not_limited, finding.point);
		else
			relay_misfit(caveats, &finding.experiment);
	}
}

static struct profile_verdicts verdicts_of(const struct caveats *caveats, bool only_new)
{
	unsigned int target = only_new ? caveats->spin_waits_taken : 0;
	unsigned int latency = only_new ? caveats->untrusted.taken : 0;
	const GArray *targets = caveats->spin_waits;

	return (struct profile_verdicts){
		.rate_limited = caveats->limited.names + (only_new ? caveats->limited.taken : 0),
		.not_rate_limited =
			caveats->not_limited.names + (only_new ? caveats->not_limited.taken : 0),
		.untrusted_latencies = caveats->untrusted.names + latency,
		.untrusted_reasons = (const char *const *)caveats->reasons + latency,
		.spin_waits = target < targets->len ?
			      &g_array_index(targets, struct target, target) : NULL,
		.nr_spin_waits = targets->len - target,
	};
}

struct profile_verdicts caveats_all(const struct caveats *caveats)
{
	return verdicts_of(caveats, false);
}

struct profile_verdicts caveats_take_new(struct caveats *caveats)
{
	struct profile_verdicts fresh = verdicts_of(caveats, true);

	caveats->limited.taken = caveats->limited.count;
	caveats->not_limited.taken = caveats->not_limited.count;
	caveats->untrusted.taken = caveats->untrusted.count;
	caveats->spin_waits_taken = caveats->spin_waits->len;
	return fresh;
}
