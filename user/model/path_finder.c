// SPDX-License-Identifier: GPL-2.0
#include "model/path_finder.h"

#include <math.h>

#include "base/clock.h"
#include "model/path_spans.h"
#include "model/spinners.h"

/*
 * Visits are taken in batches, and speak only for time well before them. Nearer, their paths have
 * not yet joined, and run through work that held up one visit and no later one.
 */
#define BATCH_NS		(50 * NS_PER_MS)
#define HORIZON_NS		(60 * NS_PER_MS)

/* Going back from a time of pauses, a path finds its own way again within this many visits. */
#define SETTLING_VISITS		2

/* Samples are kept this long after they were counted, for requests and throttled periods. */
#define KEPT_NS			(1500 * NS_PER_MS)
/* And at most this long for a point that is no longer visited, while another one is. */
#define MAX_KEPT_NS		(30 * NS_PER_SECOND)
#define STACK_PATIENCE_NS	(5 * NS_PER_SECOND)

#define SLOWEST_SHARE		0.01
#define BUCKETS_PER_OCTAVE	8
#define NR_BUCKETS		(40 * BUCKETS_PER_OCTAVE)

struct point_path {
	uint64_t counted;	/* up to this id, as the next three are */
	uint64_t followed;	/* the last visit that has been followed back */
	uint64_t first;		/* the first after that, or 0 */
	uint64_t last;
	double *latencies;	/* a histogram, or NULL */

	/* Work that comes by a timetable piles up during pauses, until the path next waits for more. */
	double paced_ns;
	double other_ns;
	bool has_backlog;
};

struct path_finder {
	struct steps steps;
	struct late_stacks *late;
	struct spinners *spinners;
	struct rhythm *rhythm;
	uint64_t read;		/* the steps before this id have been looked at */
	uint64_t longest_request_ns;
	struct point_path points[COZ_EXIT_POINT + 1];
};

struct path_finder *path_finder_new(const struct path_sink *sink, struct rhythm *rhythm)
{
	struct path_finder *finder = g_new0(struct path_finder, 1);

	finder->steps.all = g_array_new(FALSE, FALSE, sizeof(struct path_step));
	finder->late = late_stacks_new(sink);
	finder->spinners = spinners_new(&finder->steps);
	finder->rhythm = rhythm;
	return finder;
}

void path_finder_free(struct path_finder *finder)
{
	for (size_t i = 0; i < G_N_ELEMENTS(finder->points); i++)
		g_free(finder->points[i].latencies);
	spinners_free(finder->spinners);
	late_stacks_free(finder->late);
	g_array_unref(finder->steps.all);
	g_free(finder);
}

static void add_step(struct path_finder *finder, const struct coz_sample *sample, uint32_t node,
		     bool is_spinning)
{
	const struct coz_link *link = &sample->link;
	struct path_step step = {
		*link, sample->time, sample->weight_ns, node, sample->flags, sample->quota,
		is_spinning, sample->pid, sample->tid
	};

	if (link->type == COZ_TYPE_STACK)
		late_stacks_add(finder->late, link->id, node);
	else if (link->id && link->point <= COZ_EXIT_POINT && link->wait < COZ_NR_WAITS &&
		 sample->quota < COZ_MAX_QUOTAS)
		g_array_append_val(finder->steps.all, step);
	if (link->type == COZ_TYPE_WAIT && link->wait < COZ_NR_WAITS && !link->wait_for_cpu)
		late_stacks_count(finder->late, &(struct late_count){
			.node = { link->stack, node, link->wait },
			.ns = step_ns(&step),
			.thread = (uint32_t)sample->tid,
			.point = LATE_NO_POINT,
		});
}

void path_finder_add(struct path_finder *finder, const struct coz_sample *sample, uint32_t node)
{
	add_step(finder, sample, node, false);
}

void path_finder_add_spin(struct path_finder *finder, const struct coz_sample *sample, uint32_t node)
{
	add_step(finder, sample, node, true);
}

void path_finder_note_monitor(struct path_finder *finder, int32_t tid)
{
	spinners_note_monitor(finder->spinners, tid);
}

static struct path_tally tally_for(struct path_finder *finder, uint8_t point, enum path_kind kind)
{
	return (struct path_tally){ &finder->steps, finder->late, point, kind, finder->rhythm };
}

static int bucket_of(const struct path_step *step)
{
	return MIN((int)(BUCKETS_PER_OCTAVE * log2((double)step_length(step) + 1)), NR_BUCKETS - 1);
}

static bool is_among_slowest(const struct point_path *point, const struct path_step *request)
{
	double all = 0, slower = 0;
	int own = bucket_of(request);

	for (int i = 0; point->latencies && i < NR_BUCKETS; i++) {
		all += point->latencies[i];
		slower += i > own ? point->latencies[i] : 0;
	}
	return SLOWEST_SHARE * all >= 1 && slower < SLOWEST_SHARE * all;
}

static void read_request(struct path_finder *finder, const struct path_step *step)
{
	const struct coz_link *link = &step->link;
	struct path_tally tally = tally_for(finder, link->point, PATH_REQUESTS);

	finder->longest_request_ns = MAX(finder->longest_request_ns, step_length(step));
	if (step->flags & COZ_SAMPLE_DISTORTED)
		return;
	path_count_span(&tally, link->parent, link->visits, link->began);
	tally.kind = PATH_SLOWEST;
	if (is_among_slowest(&finder->points[link->point], step))
		path_count_span(&tally, link->parent, link->visits, link->began);
}

static void read_visit(struct path_finder *finder, const struct path_step *step)
{
	struct point_path *point = &finder->points[step->link.point];

	/* Getting to the first is start-up, and no part of a rate. */
	if (!point->last && step->link.point != COZ_EXIT_POINT)
		point->counted = step->link.id;
	point->first = point->first ?: step->link.id;
	point->last = step->link.id;
	if (!step->link.began || (step->flags & COZ_SAMPLE_DISTORTED))
		return;
	point->latencies = point->latencies ?: g_new0(double, NR_BUCKETS);
	point->latencies[bucket_of(step)] += step->link.visits;
}

static void read_steps(struct path_finder *finder, uint64_t until)
{
	uint32_t end = steps_from(&finder->steps, until);

	/* The sink knows a monitor by the stacks of its waits. */
	late_stacks_retry(finder->late);
	for (uint32_t i = steps_from(&finder->steps, finder->read); i < end; i++) {
		const struct path_step *step = steps_at(&finder->steps, i);

		spinners_read(finder->spinners, i);
		rhythm_note_sample(finder->rhythm, step->time);
		if (step->link.type == COZ_TYPE_VISIT)
			read_visit(finder, step);
		else if (step->link.type == COZ_TYPE_REQUEST)
			read_request(finder, step);
		else if (step->link.wait == COZ_WAIT_THROTTLED)
			rhythm_note_throttle(finder->rhythm, step->quota, step->time,
					     step_length(step));
	}
	finder->read = MAX(finder->read, until);
}

static bool is_visit(const struct path_step *step, uint8_t point)
{
	return step->link.type == COZ_TYPE_VISIT && step->link.point == point;
}

/* A new array for the steps from @first to @end: each of the point's new visits has its share. */
static double *share_among_visits(const struct path_finder *finder, uint8_t point, uint32_t first,
				  uint32_t end)
{
	double *shares = g_new0(double, end - first), visits = 0;

	for (uint32_t i = first; i < end; i++) {
		const struct path_step *step = steps_at(&finder->steps, i);

		if (is_visit(step, point) && step->link.id >= finder->points[point].first)
			shares[i - first] = step->link.visits;
		visits += shares[i - first];
	}
	for (uint32_t i = first; visits > 0 && i < end; i++)
		shares[i - first] /= visits;
	return shares;
}

static bool is_distorted(const struct steps *steps, uint32_t first, uint32_t end)
{
	while (first < end && !(steps_at(steps, first)->flags & COZ_SAMPLE_DISTORTED))
		first++;
	return first < end;
}

static void note_rhythm(struct rhythm *rhythm, const struct path_tally *tally, uint32_t index,
			double share)
{
	const struct path_step *step = steps_at(tally->steps, index);

	if (step->link.wait != COZ_WAIT_MEMBER)
		rhythm_note_path(rhythm, share * (double)step_ns(step), step->link.wait,
				 step_length(step));
	if (step->link.wait == COZ_WAIT_THROTTLED)
		rhythm_note_path_throttle(rhythm, step->quota,
					  path_find_last_throttle(tally, index) != NO_STEP);
}

/* Gives each step the share of the visits that descend from it; below 0 if pauses come soon after. */
static void pass_shares_back(const struct path_tally *tally, double *shares, uint32_t first,
			     uint32_t end)
{
	unsigned int unsettled = 0;

	for (uint32_t i = end; i-- > first;) {
		const struct path_step *step = steps_at(tally->steps, i);
		uint32_t parent;

		if (step->flags & COZ_SAMPLE_DISTORTED)
			unsettled = SETTLING_VISITS;
		else if (unsettled && is_visit(step, tally->point))
			unsettled--;
		if (shares[i - first] <= 0)
			continue;
		parent = path_find_last_throttle(tally, i);
		if (parent == NO_STEP)
			parent = steps_find(tally->steps, step->link.parent);
		if (parent >= first && parent < i)
			shares[parent - first] += shares[i - first];
		if (unsettled)
			shares[i - first] *= -1;
	}
}

static bool is_paced(const struct path_step *step)
{
	return step->link.wait == COZ_WAIT_TIMER || step->link.wait == COZ_WAIT_IDLE;
}

static void count_step(struct point_path *point, const struct path_tally *tally, uint32_t index,
		       double share)
{
	const struct path_step *step = steps_at(tally->steps, index);
	uint32_t last = path_find_last_throttle(tally, index);

	if (last != NO_STEP) {
		if (!is_distorted(tally->steps, last + 1, index + 1))
			path_count_period(tally, index, last, fabs(share));
	} else if (point->has_backlog) {
		point->has_backlog = !is_paced(step) || share < 0;
	} else if (share > 0) {
		path_count_step(tally, index, share, 0);
		*(is_paced(step) ? &point->paced_ns : &point->other_ns) +=
			step->link.wait == COZ_WAIT_MEMBER ? 0 : share * (double)step_ns(step);
	}
}

/* Counts each step up to the id @until by the share of the new visits that descend from it. */
static void follow_visits(struct path_finder *finder, uint8_t number, uint64_t until)
{
	struct path_tally tally = tally_for(finder, number, PATH_THROUGHPUT);
	struct point_path *point = &finder->points[number];
	const struct steps *steps = &finder->steps;
	uint32_t first = steps_from(steps, point->counted + 1);
	uint32_t end = MAX(steps_from(steps, point->last + 1), first);
	g_autofree double *shares = share_among_visits(finder, number, first, end);

	pass_shares_back(&tally, shares, first, end);
	for (uint32_t i = first; i < end && steps_at(steps, i)->link.id <= until; i++) {
		const struct path_step *step = steps_at(steps, i);

		if (step->flags & COZ_SAMPLE_DISTORTED)
			point->has_backlog = point->paced_ns > point->other_ns;
		if (shares[i - first] == 0 || step->link.type == COZ_TYPE_VISIT)
			continue;
		note_rhythm(finder->rhythm, &tally, i, fabs(shares[i - first]));
		count_step(point, &tally, i, shares[i - first]);
	}
	point->counted = MAX(point->counted, until);
	point->followed = point->last;
	point->first = 0;
}

static uint64_t id_before(uint64_t id, uint64_t ns)
{
	return id - MIN(id, steps_id_at(ns));
}

static void advance_point(struct path_finder *finder, uint8_t number)
{
	const struct point_path *point = &finder->points[number];

	if (point->first && id_before(finder->read, BATCH_NS) >= point->first)
		follow_visits(finder, number,
			      MIN(point->followed, id_before(point->first, HORIZON_NS)));
}

static void forget_old(struct path_finder *finder)
{
	uint64_t needed = UINT64_MAX, latest = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(finder->points); i++) {
		if (finder->points[i].last)
			needed = MIN(needed, finder->points[i].counted);
		latest = MAX(latest, finder->points[i].counted);
	}
	needed = MAX(MIN(needed, latest), id_before(latest, MAX_KEPT_NS));
	steps_trim(&finder->steps,
		   id_before(needed, KEPT_NS + MIN(2 * finder->longest_request_ns, MAX_KEPT_NS)));
	late_stacks_review(finder->late, id_before(finder->read, STACK_PATIENCE_NS),
			   id_before(finder->steps.nr_sorted ? steps_at(&finder->steps, 0)->link.id : 0,
				     STACK_PATIENCE_NS));
}

void path_finder_advance(struct path_finder *finder, uint64_t now)
{
	steps_sort(&finder->steps);
	read_steps(finder, steps_id_at(now));
	for (uint8_t number = 0; number < COZ_EXIT_POINT; number++)
		advance_point(finder, number);
	forget_old(finder);
}

void path_finder_finish(struct path_finder *finder, uint64_t now)
{
	steps_sort(&finder->steps);
	read_steps(finder, steps_id_at(now));
	for (uint8_t number = 0; number <= COZ_EXIT_POINT; number++) {
		struct point_path *point = &finder->points[number];

		point->first = point->first ?: point->last;
		if (point->first)
			follow_visits(finder, number, point->first);
	}
	late_stacks_review(finder->late, UINT64_MAX, 0);
}
