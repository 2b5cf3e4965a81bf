// SPDX-License-Identifier: GPL-2.0
#include "model/path_spans.h"

#include <math.h>

/* Of detours within detours. */
#define MAX_DETOURS	8

/* A lighter step is not worth a walk through its lock. */
#define MIN_LOCK_NS	10000

static struct stack_name name_of(const struct path_step *step)
{
	return (struct stack_name){ step->link.stack, step->node,
				    step->link.wait_for_cpu ? COZ_WAIT_CPU : step->link.wait };
}

/* @node, or else only @lock, or else @node under @lock. */
static void count(const struct path_tally *tally, const struct stack_name *node,
		  const struct path_step *lock, double ns)
{
	struct late_count count = {
		.ns = (uint64_t)llround(ns),
		.point = tally->point,
		.kind = tally->kind,
	};

	/* Time in a probe has no stack. It is ours, and no part of the path. */
	if (!count.ns || (node && !node->node))
		return;
	if (node)
		count.node = *node;
	if (lock) {
		count.waiter = name_of(lock);
		count.releaser.stack = lock->link.release;
	}
	late_stacks_count(tally->late, &count);
}

static void count_step(const struct path_tally *tally, const struct path_step *step,
		       const struct path_step *lock, double ns)
{
	struct stack_name node = name_of(step);

	count(tally, &node, lock, ns);
}

static double ns_since(const struct path_step *step, uint64_t since)
{
	if (step->link.type == COZ_TYPE_CPU || step->link.began >= since)
		return (double)step_ns(step);
	return (double)step_ns(step) * (double)(step->time - since) /
	       (double)MAX(step_length(step), 1);
}

/* The step with @id, if it is after @since; or NO_STEP. Ids must fall, or a walk might never end. */
static uint32_t step_back(const struct steps *steps, uint32_t from, uint64_t id, uint64_t since)
{
	uint32_t index = steps_find(steps, id);

	return index < from && steps_at(steps, index)->time > since ? index : NO_STEP;
}

static uint32_t parent_of(const struct steps *steps, uint32_t index, uint64_t since)
{
	return step_back(steps, index, steps_at(steps, index)->link.parent, since);
}

static double use_of_quota(const struct path_step *step, uint8_t quota)
{
	return step->link.type == COZ_TYPE_CPU && step->quota == quota ? step->weight_ns : 0;
}

/* A throttle is the doing of all the code that has used the quota since @since. */
static void share_out(const struct path_tally *tally, uint32_t index, uint64_t since,
		      double running_ns, double throttled_ns)
{
	uint32_t first = steps_from(tally->steps, steps_id_at(since));
	uint8_t quota = steps_at(tally->steps, index)->quota;
	double used_ns = 0;

	for (uint32_t i = first; i < index; i++)
		used_ns += use_of_quota(steps_at(tally->steps, i), quota);
	if (used_ns <= 0)
		count_step(tally, steps_at(tally->steps, index), NULL, throttled_ns);
	for (uint32_t i = first; used_ns > 0 && i < index; i++) {
		const struct path_step *step = steps_at(tally->steps, i);
		double share = use_of_quota(step, quota) / used_ns;

		count_step(tally, step, NULL, share * running_ns);
		count(tally, &(struct stack_name){ 0, step->node, COZ_WAIT_THROTTLED }, NULL,
		      share * throttled_ns);
	}
}

static uint64_t earlier(uint64_t time, uint64_t ns)
{
	return time - MIN(time, ns);
}

static uint64_t period_of(const struct path_tally *tally, const struct path_step *throttle)
{
	return rhythm_quota_period_ns(tally->rhythm, throttle->quota);
}

static bool is_throttle_by(const struct path_step *step, uint8_t quota)
{
	return step->link.wait == COZ_WAIT_THROTTLED && step->quota == quota;
}

uint32_t path_find_last_throttle(const struct path_tally *tally, uint32_t index)
{
	const struct path_step *throttle = steps_at(tally->steps, index);
	uint64_t since;

	if (throttle->link.wait != COZ_WAIT_THROTTLED)
		return NO_STEP;
	since = earlier(throttle->time, period_of(tally, throttle) * 3 / 2);
	do
		index = parent_of(tally->steps, index, since);
	while (index != NO_STEP && !is_throttle_by(steps_at(tally->steps, index), throttle->quota));
	return index;
}

void path_count_period(const struct path_tally *tally, uint32_t index, uint32_t last, double weight)
{
	const struct path_step *throttle = steps_at(tally->steps, index);
	uint64_t since = steps_at(tally->steps, last)->time;

	share_out(tally, index, since, weight * (double)earlier(throttle->link.began, since),
		  weight * (double)step_ns(throttle));
}

/* Returns the weight of the steps beneath it: a short wait stands for others like it. */
static double count_lock(const struct path_tally *tally, uint32_t index, double weight,
			 uint64_t since)
{
	const struct path_step *lock = steps_at(tally->steps, index);
	uint64_t holder = lock->flags & COZ_SAMPLE_DETOUR ? lock->link.cause : lock->link.parent;
	double ns = weight * ns_since(lock, since);

	count(tally, NULL, lock, ns);
	weight *= (double)step_ns(lock) / (double)MAX(step_length(lock), 1);
	if (lock->link.wait_for_cpu || ns < MIN_LOCK_NS)
		return weight;
	since = MAX(since, lock->link.began);
	for (uint32_t at = step_back(tally->steps, index, holder, since); at != NO_STEP;
	     at = parent_of(tally->steps, at, since)) {
		const struct path_step *step = steps_at(tally->steps, at);

		if (step->link.wait != COZ_WAIT_MEMBER)
			count_step(tally, step, lock, weight * ns_since(step, since));
	}
	return weight;
}

struct walk {
	uint32_t at;
	double weight;
	uint64_t since;
};

/* Returns the detour that begins there, if any. */
static struct walk count_one(const struct path_tally *tally, struct walk walk)
{
	const struct path_step *step = steps_at(tally->steps, walk.at);
	struct walk detour = { NO_STEP, 0, MAX(walk.since, step->link.began) };

	if (step->link.wait == COZ_WAIT_MEMBER) {
		detour.weight = count_lock(tally, walk.at, walk.weight, walk.since);
		if (step->flags & COZ_SAMPLE_DETOUR)
			detour.at = step_back(tally->steps, walk.at, step->link.cause, detour.since);
	} else if (step->link.wait == COZ_WAIT_THROTTLED) {
		share_out(tally, walk.at, earlier(step->time, period_of(tally, step)), 0,
			  walk.weight * ns_since(step, walk.since));
	} else {
		count_step(tally, step, NULL, walk.weight * ns_since(step, walk.since));
	}
	return detour;
}

static void follow(const struct path_tally *tally, struct walk first)
{
	struct walk walks[MAX_DETOURS] = { first };

	for (int depth = 0; depth >= 0;) {
		struct walk *walk = &walks[depth], detour;

		if (walk->at == NO_STEP) {
			depth--;
			continue;
		}
		detour = count_one(tally, *walk);
		walk->at = parent_of(tally->steps, walk->at, walk->since);
		if (detour.at != NO_STEP && depth + 1 < MAX_DETOURS)
			walks[++depth] = detour;
	}
}

void path_count_step(const struct path_tally *tally, uint32_t index, double weight, uint64_t since)
{
	follow(tally, count_one(tally, (struct walk){ index, weight, since }));
}

void path_count_span(const struct path_tally *tally, uint64_t id, double weight, uint64_t since)
{
	follow(tally, (struct walk){ step_back(tally->steps, NO_STEP, id, since), weight, since });
}
