// SPDX-License-Identifier: GPL-2.0
#include "plan/tail.h"

#include <glib.h>
#include <math.h>

#include "base/clock.h"

#define MEMORY_NS	(240.0 * NS_PER_SECOND)
/* The longest requests that hold this share of all latency are the long ones. */
#define NOTABLE_SHARE	0.05
/* Those up to this many octaves shorter are of their kind, if that leaves them rare. */
#define KIN_OCTAVES	2
#define RARE_PARTS	8
/* They aren't worth waiting for if they come more than this many times their length apart. */
#define MAX_CYCLE_SPANS	40
#define PATIENT_CYCLES	3
/* The first may have been a hiccup, or a process that was stopped. */
#define FIRST_PATIENCE_NS (3.0 * NS_PER_SECOND)
/* One thread has at most one in flight. The count at an edge may lack those from before the attach. */
#define CONCURRENT	1.1
#define SETTLING_SPANS	1.25
#define MAX_MEAN_NS	(2.0 * NS_PER_SECOND)
#define MAX_CYCLE_NS	(2.0 * NS_PER_SECOND)	/* for the sake of more threads */

/* The requests from an octave up. */
struct longest {
	int octave;
	double count;
	double ns;
};

static struct longest from_octave(const struct tail *tail, int first)
{
	struct longest sum = { .octave = first };

	for (int octave = first; octave < COZ_LATENCY_OCTAVES; octave++) {
		sum.count += tail->counts[octave];
		sum.ns += tail->ns[octave];
	}
	return sum;
}

static struct longest notable(const struct tail *tail)
{
	double all_ns = from_octave(tail, 0).ns;
	int octave = COZ_LATENCY_OCTAVES - 1;

	while (octave && from_octave(tail, octave).ns <= NOTABLE_SHARE * all_ns)
		octave--;
	return from_octave(tail, octave);
}

/* Its count is 0 if no requests are to be the edges of windows. */
static struct longest rare_and_long(const struct tail *tail)
{
	double all = from_octave(tail, 0).count;
	int top = notable(tail).octave;

	for (int octave = MAX(top - KIN_OCTAVES, 0); octave < top; octave++) {
		struct longest kin = from_octave(tail, octave);

		if (kin.count * RARE_PARTS <= all && tail->watched_ns <= MAX_CYCLE_SPANS * kin.ns)
			return kin;
	}
	return (struct longest){ 0 };
}

static bool is_first(struct longest rare)
{
	return rare.count < 2;
}

static double mean_in_flight(const struct tail *tail)
{
	return from_octave(tail, 0).ns / MAX(tail->watched_ns, 1);
}

/* Threads may have their long requests all at once, so a window holds one for each that is busy. */
static double multiple_of(const struct tail *tail, struct longest rare)
{
	double busy = mean_in_flight(tail), threads = (double)tail->threads;
	double most = MAX(MAX_CYCLE_NS, 2 * rare.ns / rare.count) * rare.count / tail->watched_ns;

	/* Pauses keep requests from beginning, so fewer are in flight than would be. */
	if (busy > threads / 2)
		busy = threads;
	return MAX(round(MIN(busy, most)), 1);
}

static double patience_ns(const struct tail *tail, struct longest rare)
{
	double cycle_ns = MAX(multiple_of(tail, rare) * tail->watched_ns, rare.ns) / rare.count;
	double patience = PATIENT_CYCLES * cycle_ns;

	return is_first(rare) ? MIN(patience, FIRST_PATIENCE_NS) : patience;
}

void tail_pass_time(struct tail *tail, uint64_t elapsed_ns)
{
	tail->watched_ns += (double)elapsed_ns;
	tail->quiet_ns += (double)elapsed_ns;
	if (tail->watched_ns < MEMORY_NS)
		return;
	tail->watched_ns /= 2;
	for (int octave = 0; octave < COZ_LATENCY_OCTAVES; octave++) {
		tail->counts[octave] /= 2;
		tail->ns[octave] /= 2;
	}
}

/* Returns the longest octave that has new requests, or -1. */
static int take_spans(struct tail *tail, const struct coz_spans *spans)
{
	int longest = -1;

	for (int octave = 0; octave < COZ_LATENCY_OCTAVES; octave++) {
		if (spans[octave].count <= tail->read[octave].count)
			continue;
		tail->counts[octave] += (double)(spans[octave].count - tail->read[octave].count);
		tail->ns[octave] += (double)(spans[octave].ns - tail->read[octave].ns);
		tail->read[octave] = spans[octave];
		longest = octave;
	}
	return longest;
}

/* Both edges of a window have waited in vain. */
static void forget_if_gone(struct tail *tail, struct longest rare)
{
	if (tail->quiet_ns < 2 * patience_ns(tail, rare))
		return;
	for (int octave = rare.octave; octave < COZ_LATENCY_OCTAVES; octave++) {
		tail->counts[octave] = 0;
		tail->ns[octave] = 0;
	}
	tail->quiet_ns = 0;
}

static bool window_holds(const struct coz_latency *figures, int octave)
{
	for (int bucket = octave << COZ_BUCKET_BITS; bucket < COZ_LATENCY_BUCKETS; bucket++)
		if (figures->window.histogram[bucket])
			return true;
	return false;
}

bool tail_note_window(struct tail *tail, const struct coz_latency *figures, bool closed)
{
	struct longest known = rare_and_long(tail), rare;
	int newest = take_spans(tail, figures->spans);

	tail->threads = figures->threads;
	if (closed && figures->window.departures) {
		tail->overlaps |= figures->window.outstanding > 0;
		tail->mean_ns = (double)figures->window.flight_ns / (double)figures->window.departures;
	}
	rare = rare_and_long(tail);
	if (rare.count <= 0)
		return true;
	if (newest >= rare.octave || known.count <= 0)
		tail->quiet_ns = 0;
	forget_if_gone(tail, rare);
	return (known.count > 0 && rare.octave <= known.octave + KIN_OCTAVES) ||
	       !window_holds(figures, rare.octave);
}

static double settling_ns(const struct tail *tail)
{
	struct longest top = notable(tail);

	if (!tail->overlaps && mean_in_flight(tail) <= CONCURRENT)
		return 0;
	/* Where requests overlap or change threads, only their mean is known. */
	return SETTLING_SPANS * MAX(top.count > 0 ? top.ns / top.count : 0,
				    MIN(tail->mean_ns, MAX_MEAN_NS));
}

struct tail_shape tail_shape(const struct tail *tail)
{
	struct longest all = from_octave(tail, 0), rare = rare_and_long(tail);
	struct tail_shape shape = { .settling_ns = settling_ns(tail) };
	double patience;

	if (rare.count <= 0)
		return shape;
	patience = patience_ns(tail, rare);
	shape.rule.span_ns = COZ_BUCKET_FLOOR_NS(rare.octave << COZ_BUCKET_BITS);
	shape.rule.patience_ns = (uint64_t)patience;
	shape.rule.multiple = (uint64_t)multiple_of(tail, rare);
	shape.cycle_ns = MAX(patience / PATIENT_CYCLES, rare.ns / rare.count);
	shape.period_ns = tail->watched_ns / all.count;
	if (is_first(rare))
		shape.settling_ns = MIN(shape.settling_ns, patience);
	return shape;
}
